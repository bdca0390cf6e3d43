"""The part of a job that needs torch: a policy, its collector and its PPO, and their state."""

from typing import Any

import numpy as np
import torch

from baselines_compat.agents import model_file
from baselines_compat.agents.actor_critic import ActorCritic
from baselines_compat.agents.ppo import PPO
from baselines_compat.agents.rollout import Collector
from baselines_compat.agents.streams import Streams
from baselines_compat.parallel.cores import whole_cores
from baselines_compat.parallel.world import World
from baselines_compat.vec import VecEnv
from launchers.job.preset import Preset
from launchers.job.settings import Settings


class Learner:
    def __init__(
        self, preset: Preset, settings: Settings, env: VecEnv, share: range, world: World, device: torch.device
    ) -> None:
        self.settings, self.env, self.share = settings, env, share
        self.network = {"cnn": preset.cnn}
        torch.set_num_threads(1)  # The first weights round differently on several threads.
        torch.manual_seed(settings.seed)
        self.policy = ActorCritic(env.observation_space, env.action_space, **self.network).to(device)
        self.threads = whole_cores(world.core_share) if preset.cnn and device.type == "cpu" else 1
        torch.set_num_threads(self.threads)
        streams = Streams(settings.seed, share)
        self.collector = Collector(env, self.policy, streams, settings.ppo.n_steps)
        self.ppo = PPO(self.policy, settings.ppo, world, streams)

    def begin(self, checkpoint: dict[str, Any] | None) -> list[int]:
        """Start afresh or from a checkpoint. Returns the envs whose episodes could not be continued."""
        observations = self.collector.observations = self.env.reset()
        if checkpoint is None:
            return []
        model_file.load_weights(self.policy, checkpoint["weights"])
        self.ppo.optimizer.load_state_dict(checkpoint["optimizer"])
        self.collector.count = checkpoint["updates"]
        lost = []
        for local, saved in enumerate(checkpoint["envs"][self.share.start : self.share.stop]):
            if self.env.env_method("load_state_dict", saved["state"], indices=local)[0]:
                observations[local] = saved["observation"]
            else:
                observations[local] = self.env.env_method("reset", indices=local)[0]
                lost.append(self.share[local])
        return lost

    def state_dict(self, with_weights: bool) -> dict[str, Any]:
        """A copy of this rank's part of the state."""
        states = zip(self.env.env_method("state_dict"), self.collector.observations, strict=True)
        return {
            "updates": self.collector.count,
            "weights": model_file.weights_of(self.policy) if with_weights else None,
            "optimizer": self.ppo.optimizer.state_dict(),
            "envs": [{"state": state, "observation": np.array(observation)} for state, observation in states],
        }

    def join(self, parts: list[dict[str, Any]]) -> dict[str, Any]:
        """All ranks' parts as one state, in which nothing depends on the number of ranks."""
        return parts[0] | {
            "optimizer": self.ppo.optimizer.join([part["optimizer"] for part in parts]),
            "envs": [env for part in parts for env in part["envs"]],
        }

    def model(self, weights: dict[str, np.ndarray]) -> model_file.ModelFile:
        spaces = self.env.observation_space, self.env.action_space
        return model_file.ModelFile("PPO2", *spaces, self.network, weights, self.settings.flat())
