"""The actor-critic classes' predictions, and their loop of rollouts and updates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from baselines_compat.agents.networks.lstm import Recall
from baselines_compat.agents.on_policy.rollout import Collector, Rollout
from baselines_compat.agents.on_policy.streams import Streams
from baselines_compat.errors import UserError
from baselines_compat.legacy.models import envs
from baselines_compat.legacy.models.base import BaseRLModel
from baselines_compat.legacy.models.training import Training
from baselines_compat.notices import say_once
from baselines_compat.parallel import world
from baselines_compat.parallel.world import World


class ActorCriticRLModel(BaseRLModel):
    KIND = "actor_critic"
    CLIPS_ACTIONS = True
    runner: Any = None

    def set_env(self, env: Any) -> None:
        super().set_env(env)
        self.runner = None

    def _adopt(self, network: Any, spare: dict[str, np.ndarray]) -> None:
        super()._adopt(network, spare)
        self.runner = None

    def set_random_seed(self, seed: int | None) -> None:
        super().set_random_seed(seed)
        if self.runner is not None:
            self.runner.streams, self.runner.count = self._streams(self.runner.streams.envs), 0

    def _streams(self, indices: range) -> Streams:
        return Streams(int(self._stream.integers(2**31)), indices)

    @property
    def initial_state(self) -> np.ndarray | None:
        return _state(self.network.blank_recall(self.n_envs))

    def _recall(self, count: int, state: Any, mask: Any) -> Recall | None:
        recall = self.network.blank_recall(count)
        if recall is not None and state is not None:
            if np.shape(state) != recall.state.shape:
                raise UserError(f"{count} observations need a state of shape {tuple(recall.state.shape)}.")
            recall.state = self.network.floats(np.array(state))
            recall.starts += self.network.floats(np.ravel(0 if mask is None else mask))
        return recall

    def predict(self, observation: Any, state: Any = None, mask: Any = None, deterministic: bool = False) -> tuple:
        batch, batched = envs.as_batch(observation, self.observation_space)
        recall = self._recall(len(batch), state, mask)
        actions = self.network.act(batch, None if deterministic else self._stream, recall)
        return actions if batched else actions[0], _state(recall)

    @torch.no_grad()
    def step(self, obs: Any, state: Any = None, mask: Any = None, deterministic: bool = False) -> tuple:
        """For a batch: unclipped actions, values, the next state, and the actions' negative log probabilities."""
        batch = np.reshape(obs, (-1, *self.observation_space.shape))
        recall = self._recall(len(batch), state, mask)
        outputs, values = self.network(self.network.tensor(batch), recall)
        actions = self.network.draw(outputs, None if deterministic else self._stream)
        log_probs, _ = self.network.distribution.log_prob_and_entropy(outputs, actions)
        return actions.cpu().numpy(), values.cpu().numpy(), _state(recall), -log_probs.cpu().numpy()

    def value(self, obs: Any, state: Any = None, mask: Any = None) -> np.ndarray:
        return ActorCriticRLModel.step(self, obs, state, mask, deterministic=True)[1]

    @torch.no_grad()
    def action_probability(
        self, observation: Any, state: Any = None, mask: Any = None, actions: Any = None, logp: bool = False
    ) -> Any:
        """The chance, or for a Box the density, of `actions`. Without them, the distribution's parameters."""
        batch, batched = envs.as_batch(observation, self.observation_space)
        distribution = self.network.distribution
        outputs = self.network.outputs(self.network.tensor(batch), self._recall(len(batch), state, mask))
        if actions is None:
            parts = [part.cpu().numpy() for part in distribution.describe(outputs)]
            found = parts if hasattr(self.action_space, "nvec") or len(parts) > 1 else parts[0]
        else:
            taken = self.network.floats(np.reshape(actions, (len(batch), -1)))
            logs = distribution.log_prob_and_entropy(outputs, taken)[0].cpu().numpy()[:, None]
            found = logs if logp else np.exp(logs)
        return found if batched else found[0]

    proba_step = action_probability
    # Scripts reach for the policy's `step` and `value` under these names.
    act_model = step_model = policy_pi = property(lambda self: self)

    def _rollouts(self, run: Training, steps: int, updates: int) -> Iterator[tuple[int, Rollout]]:
        """Each update's number, from 1, and its rollout."""
        if self.network.architecture.normalize:
            say_once("This model normalises observations itself. learn() leaves those statistics as they are.")
        if self.runner is None or not self.MANY_ENVS:
            first = run.world.rank * self.n_envs
            streams, env = self._streams(range(first, first + self.n_envs)), envs.as_vector(self.env)
            self.runner = Collector(env, self.network, streams, bootstrap=False, clip_actions=self.CLIPS_ACTIONS)
            self._running = np.zeros((self.n_envs, 2))
        stride = self._steps_per_step(run)

        def stepped(**names: Any) -> None:
            one = {} if self.MANY_ENVS else {name[:-1]: value[0] for name, value in names.items()}
            run.step(stride, obs=self.runner.observations, **names, **one)

        for update in range(1, updates + 1):
            run.locals |= {"update": update, "n_updates": updates}
            run.callback.on_rollout_start()
            rollout = self.runner.collect(steps, stepped)
            self._count_episodes(run, rollout, stride)
            run.end_rollout()
            yield update, rollout

    def _steps_per_step(self, run: Training) -> int:
        return self.n_envs * run.world.size

    def _count_episodes(self, run: Training, rollout: Rollout, stride: int) -> None:
        """Monitors' rows where there are any. The single-env algorithms otherwise count for themselves."""
        ended, steps = [row for _, _, row in rollout.episodes], len(rollout.rewards)
        if run.writer is not None or not self.MANY_ENVS:
            counted = []
            for step, dones in enumerate(rollout.dones):
                self._running[:, 0] += rollout.rewards[step]
                self._running[:, 1] += 1
                for env in dones.nonzero()[0]:
                    counted.append(dict(zip("rl", self._running[env].tolist(), strict=True)))
                    run.chart(
                        {"episode_reward": counted[-1]["r"]}, step=self.num_timesteps - (steps - step - 1) * stride
                    )
                    self._running[env] = 0
            ended = ended if ended or self.MANY_ENVS else counted
        run.locals["ep_infos"] = [row for rank in run.world.gather(ended) for row in rank]
        run.recent.extend(run.locals["ep_infos"])


def _state(recall: Recall | None) -> np.ndarray | None:
    return None if recall is None else recall.state.cpu().numpy()


class ManyEnvs(ActorCriticRLModel):
    """PPO2 and A2C. Each rank trains a model of its own, unless `comm` is an mpi4py communicator."""

    MANY_ENVS = True
    comm: Any = None
    n_steps: int

    @property
    def n_batch(self) -> int:
        return self.n_envs * self.n_steps

    def _world(self) -> World:
        if self.learner is not None:
            return self.learner.world
        return World() if self.comm is None else world.of(self.comm)

    def _updates(self, run: Training) -> int:
        batch = self.n_steps * self._steps_per_step(run)
        if 0 < run.total < batch:
            say_once(f"learn({run.total}) does nothing, since one update takes {batch} steps.")
        return run.total // batch

    def _report(self, run: Training, update: int, losses: dict[str, float], more: dict[str, Any]) -> None:
        run.chart(losses, "loss/")
        if run.due(update) or (update == 1 and self.verbose >= 1):
            run.log(
                losses | more | run.means("ep_reward_mean", "ep_len_mean") | {"total_timesteps": self.num_timesteps}
            )


class OneEnvPerRank(ActorCriticRLModel):
    """PPO1 and TRPO, which train one model on all the ranks of the job."""

    def _world(self) -> World:
        return world.current()

    def _rollouts_for(self, run: Training, steps: int) -> Iterator[tuple[float, Rollout]]:
        """Rollouts until the total is passed, each with the share of it that was done before."""
        if self.network.architecture.lstm:
            raise UserError(f"{self.ALGORITHM} cannot train an LSTM. Use PPO2.")
        batch, run.locals["episodes_so_far"] = steps * run.world.size, 0
        for update, rollout in self._rollouts(run, steps, -(-run.total // batch)):
            run.locals |= {"iters_so_far": update - 1, "timesteps_so_far": (update - 1) * batch}
            run.locals["episodes_so_far"] += len(run.locals["ep_infos"])
            yield (update - 1) * batch / run.total, rollout

    def _report(self, run: Training, losses: dict[str, float]) -> None:
        run.chart(losses, "loss/")
        if self.verbose >= 1:
            episodes = {"EpThisIter": len(run.locals["ep_infos"]), "EpisodesSoFar": run.locals["episodes_so_far"]}
            clocks = {"TimestepsSoFar": self.num_timesteps, "TimeElapsed": run.seconds}
            run.log(losses | run.means("EpRewMean", "EpLenMean") | episodes | clocks)
