"""The part of a job that needs torch: a policy, its collector and its PPO, and their state."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from baselines_compat.agents.model_file import ModelFile, load_weights, weights_of
from baselines_compat.agents.networks.actor_critic import ActorCritic
from baselines_compat.agents.on_policy import minibatches
from baselines_compat.agents.on_policy.ppo import PPO, Step
from baselines_compat.agents.on_policy.rollout import Collector, Rollout
from baselines_compat.agents.on_policy.statistics import RewardScaler
from baselines_compat.agents.on_policy.streams import Streams
from baselines_compat.parallel.world import World
from baselines_compat.vec import VecEnv
from launchers.job.preset import Preset
from launchers.job.settings import Settings


class Learner:
    def __init__(
        self, preset: Preset, settings: Settings, env: VecEnv, share: range, world: World, policy: Any
    ) -> None:
        self.preset, self.settings, self.env, self.share, self.world = preset, settings, env, share, world
        self.policy: ActorCritic = policy
        self.policy.follow(world)
        self.threads = policy.threads(world.core_share)
        torch.set_num_threads(self.threads)
        self.collector = Collector(env, policy, Streams(settings.seed, share))
        self.ppo = PPO(policy, world, settings.ppo.adam_epsilon)
        self.rewards = RewardScaler(len(share), settings.ppo.gamma, world)

    def collect(self, after_step: Callable[[], None]) -> Rollout:
        return self.collector.collect(self.settings.ppo.n_steps, lambda **_: after_step())

    def update(self, rollout: Rollout, progress: float, before_minibatch: Callable[[], None]) -> dict[str, float]:
        ppo, encoder = self.settings.ppo, self.policy.encoder
        left = 1 - progress if ppo.anneal else 1.0
        step = Step(
            **{name: getattr(ppo, name) for name in ("gamma", "lam", "ent_coef", "vf_coef", "max_grad_norm")},
            learning_rate=ppo.learning_rate * left,
            clip=ppo.cliprange * left,
            value_clip=ppo.cliprange * left if ppo.clip_value else None,
        )
        if self.preset.scales_rewards(self.settings.options):
            self.rewards.scale(rollout)
        size = rollout.rewards.size // ppo.nminibatches
        rows = minibatches.equal_shares(rollout, self.collector.streams, ppo.noptepochs, size)
        losses = self.ppo.update(rollout, rows, step, before_minibatch)
        if encoder.normalizer is not None:  # Only now, so that the update saw what the rollout did.
            encoder.normalizer.show(map(encoder.floats, rollout.observations.unbind(1)), self.world)
        return losses

    def begin(self, checkpoint: dict[str, Any] | None) -> list[int]:
        """Start afresh or from a checkpoint. Returns the envs whose episodes could not be continued."""
        observations = self.collector.observations = self.env.reset()
        if checkpoint is None:
            return []
        load_weights(self.policy, checkpoint["weights"])
        load_weights(self.rewards.statistics, checkpoint["returns"])
        self.ppo.optimizer.load_state_dict(checkpoint["optimizer"])
        self.collector.count = checkpoint["updates"]
        lost = []
        for local, saved in enumerate(checkpoint["envs"][self.share.start : self.share.stop]):
            if self.env.env_method("load_state_dict", saved["state"], indices=local)[0]:
                observations[local], self.rewards.returns[local] = saved["observation"], saved["return"]
            else:
                observations[local] = self.env.env_method("reset", indices=local)[0]
                lost.append(self.share[local])
        return lost

    def state_dict(self, with_weights: bool) -> dict[str, Any]:
        """A copy of this rank's part of the state."""
        envs = zip(self.env.env_method("state_dict"), self.collector.observations, self.rewards.returns, strict=True)
        return {
            "updates": self.collector.count,
            "weights": weights_of(self.policy) if with_weights else None,
            "returns": weights_of(self.rewards.statistics),
            "optimizer": self.ppo.optimizer.state_dict(),
            "envs": [{"state": state, "observation": np.array(seen), "return": sum} for state, seen, sum in envs],
        }

    def join(self, parts: list[dict[str, Any]]) -> dict[str, Any]:
        """All ranks' parts as one state, in which nothing depends on the number of ranks."""
        return parts[0] | {
            "optimizer": self.ppo.optimizer.join([part["optimizer"] for part in parts]),
            "envs": [env for part in parts for env in part["envs"]],
        }

    def model(self, weights: dict[str, np.ndarray]) -> ModelFile:
        spaces = self.env.observation_space, self.env.action_space
        return ModelFile("PPO2", *spaces, self.policy.architecture, weights, self.settings.flat())
