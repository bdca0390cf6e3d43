"""The actor-critic classes: their predictions, and how their `learn` sets the loop up."""

from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike

from baselines_compat.algorithms.base import Metrics
from baselines_compat.algorithms.on_policy import OnPolicy
from baselines_compat.envs.spaces import kind_of
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.progress import Progress
from baselines_compat.legacy.policies import general, model_methods, overrides, own_graphs
from baselines_compat.legacy.stable_baselines import envs, inputs, truncation
from baselines_compat.legacy.stable_baselines.base import BaseRLModel
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.rollout_hook import RolloutHook
from baselines_compat.legacy.stable_baselines.runners import Runner
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.base import Network
from baselines_compat.networks.lstm import LstmState
from baselines_compat.parallel import world
from baselines_compat.parallel.world import Communicator, World
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.training.hooks import Hook
from baselines_compat.training.trainer import Trainer
from baselines_compat.vec import spread


class ActorCriticRLModel(BaseRLModel):
    """The base of the on-policy models, whose network gives a distribution of actions and a value."""

    _STATE_KEYS = "runner _own_policy _unfinished _runners_env"
    KIND = "actor_critic"
    CLIPS_ACTIONS = True
    TRACKS_OBSERVATIONS = False
    network: ActorCritic
    learner: OnPolicy | None
    runner: Collector | None = None
    _runners_env: Any = None  # What `env` was when the runner took it. A script may also assign to `runner.env`.
    _own_policy: Any = None  # An object of the script's policy class, if that replaces a method.

    def set_env(self, env: AnyEnv | None) -> None:
        super().set_env(env)
        self.runner = None

    def _adopt(self, network: Network, spare: dict[str, np.ndarray]) -> None:
        super()._adopt(network, spare)
        self.runner = None
        if self._traced is not None:
            self._own_policy = own_graphs.actor_of(self._traced)
        elif overrides.replaced(self.policy, overrides.ACTING):
            spaces = (self.observation_space, self.action_space)
            self._own_policy = general.instance_of(self.policy, *spaces, self.policy_kwargs or {})
            self._own_policy._model = self

    def set_random_seed(self, seed: int | None) -> None:
        super().set_random_seed(seed)
        if self.runner is not None and self.learner is not None:
            self.learner.streams = self._new_streams(self.learner.world)
            self.learner.updates = 0

    @property
    def initial_state(self) -> np.ndarray | None:
        return _as_array(self.network.initial_lstm_state(self.n_envs))

    def _lstm_state(self, count: int, state: ArrayLike | None, mask: ArrayLike | None) -> LstmState | None:
        lstm_state = self.network.initial_lstm_state(count)
        if lstm_state is not None and mask is not None and np.ndim(mask) and np.size(mask) != count:
            raise UserError(f"{count} observations need a mask of {count} values, not {np.size(mask)}.")
        if lstm_state is not None and state is not None:
            if np.shape(state) != lstm_state.state.shape:
                raise UserError(f"{count} observations need a state of shape {tuple(lstm_state.state.shape)}.")
            lstm_state.state = self.network.floats(state)
            lstm_state.starts += self.network.floats(np.ravel(0 if mask is None else mask))
        return lstm_state

    def _as_batch(self, observation: ArrayLike) -> tuple[np.ndarray, bool]:
        if truncation.applies_to(self):
            observation = truncation.truncated(observation, self.observation_space.dtype)
        return inputs.as_batch(observation, self.observation_space)

    def predict(
        self,
        observation: ArrayLike,
        state: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        deterministic: bool = False,
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """The action for an observation or a batch, and an LSTM's next state or else None.

        Actions are drawn unless `deterministic`. An LSTM takes the last `state`, and in `mask` the last step's dones.

        It never applies the saved wrappers or statistics.
        """
        batch, batched = self._as_batch(observation)
        if self._own_policy is None and "step" not in vars(self):
            inputs.note_action_mask(mask, batch)
            lstm_state = self._lstm_state(len(batch), state, mask)
            actions = self.network.act(batch, None if deterministic else self._stream, lstm_state)
            next_state = _as_array(lstm_state)
        else:
            actions, _, next_state, _ = self.step(batch, state, mask, deterministic=deterministic)
            actions = self.network.distribution.for_env(np.asarray(actions))
        return actions if batched else actions[0], next_state

    def step(
        self, obs: ArrayLike, state: ArrayLike | None = None, mask: ArrayLike | None = None, deterministic: bool = False
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None, np.ndarray]:
        """For a batch: unclipped actions, values, the next state, and the actions' negative log probabilities."""
        if self._own_policy is None:
            return self._network_step(obs, state, mask, deterministic)
        return self._own_policy.step(obs, state, mask, deterministic=deterministic)

    @torch.no_grad()
    def _network_step(
        self, obs: ArrayLike, state: ArrayLike | None, mask: ArrayLike | None, deterministic: bool
    ) -> tuple:
        batch = inputs.as_rows(obs, self.observation_space)
        lstm_state = self._lstm_state(len(batch), state, mask)
        outputs, values = self.network(self.network.tensor(batch), lstm_state)
        actions = self.network.draw(outputs, None if deterministic else self._stream)
        log_probs, _ = self.network.distribution.log_prob_and_entropy(outputs, actions)
        return actions.cpu().numpy(), values.cpu().numpy(), _as_array(lstm_state), -log_probs.cpu().numpy()

    def value(self, obs: ArrayLike, state: ArrayLike | None = None, mask: ArrayLike | None = None) -> np.ndarray:
        """The value of each observation in a batch."""
        if self._own_policy is None:
            return self._network_step(obs, state, mask, deterministic=True)[1]
        return self._own_policy.value(obs, state, mask)

    @torch.no_grad()
    def _network_probabilities(self, batch: ArrayLike, state: ArrayLike | None, mask: ArrayLike | None) -> Any:
        observations = self.network.tensor(batch)
        outputs = self.network.outputs(observations, self._lstm_state(len(observations), state, mask))
        parts = [part.cpu().numpy() for part in self.network.distribution.describe(outputs)]
        return parts if kind_of(self.action_space) == "MultiDiscrete" or len(parts) > 1 else parts[0]

    @torch.no_grad()
    def action_probability(
        self,
        observation: ArrayLike,
        state: ArrayLike | None = None,
        mask: ArrayLike | None = None,
        actions: ArrayLike | None = None,
        logp: bool = False,
    ) -> np.ndarray | list[np.ndarray]:
        """The probability, or for a Box the density, of `actions`. Without them, the distribution's parameters."""
        batch, batched = self._as_batch(observation)
        if actions is None:
            if logp:
                raise UserError(inputs.LOGP_NEEDS_ACTIONS)
            found = self.proba_step(batch, state, mask)
        else:
            log_probs = self._log_probs(batch, state, mask, actions).cpu().numpy()[:, None]
            found = log_probs if logp else np.exp(log_probs)
        return found if batched else found[0]

    def _log_probs(
        self, batch: np.ndarray, state: ArrayLike | None, mask: ArrayLike | None, actions: ArrayLike
    ) -> torch.Tensor:
        network = self.network
        taken = network.floats(inputs.action_rows(actions, len(batch), self.action_space))
        if "proba_step" in model_methods.of_acting(self):
            found = self.proba_step(batch, state, mask)
            has_parts = kind_of(self.action_space) in ("MultiDiscrete", "Box")
            parts = [network.floats(part) for part in (found if has_parts else [found])]
            return network.distribution.described_log_prob(parts, taken)
        outputs = network.outputs(network.tensor(batch), self._lstm_state(len(batch), state, mask))
        return network.distribution.log_prob_and_entropy(outputs, taken)[0]

    def proba_step(self, obs: ArrayLike, state: ArrayLike | None = None, mask: ArrayLike | None = None) -> Any:
        """For a batch: each action's probability, or for a Box the means and standard deviations."""
        batch, batched = self._as_batch(obs)
        describe = self._network_probabilities if self._own_policy is None else self._own_policy.proba_step
        found = describe(batch, state, mask)
        return found if batched else found[0]

    # Scripts reach for the policy's `step` and `value` under these names.
    act_model = step_model = policy_pi = property(lambda self: self._traced.policy if self._traced else self)

    def _trainer(self, call: LearnCall) -> Trainer:
        if self.network.architecture.normalize and not self.TRACKS_OBSERVATIONS:
            say_once("This model normalises observations itself. learn() leaves those statistics as they are.")
        if self.MANY_ENVS and (self.runner is None or self.env is not self._runners_env):
            self.set_env(self.env)  # The script may have assigned it.
        learner = self._configured_learner(call)
        assert isinstance(learner, OnPolicy)
        # A script may also assign its own function to the model's `step` or `value`.
        learner.own_policy = self if vars(self).keys() & {"step", "value"} else self._own_policy
        progress = self._progress(call)
        if self.runner is None or not self.MANY_ENVS:
            runner = truncation.TruncatingRunner if truncation.applies_to(self) else Runner
            self.runner = runner(self, envs.as_vector(self.env), call.world.rank * self.n_envs)
            learner.attach(self.runner.env, self._new_streams(call.world))
            self._unfinished = np.zeros((self.n_envs, 2))  # The return and the length of each env's episode.
        self._runners_env = self.env
        trainer = Trainer(learner, self.runner, progress)
        trainer.hooks.append(self._hook(call, trainer))
        return trainer

    def _hook(self, call: LearnCall, trainer: Trainer) -> Hook:
        return RolloutHook(self, call, trainer)

    def _follow_env(self, trainer: Trainer) -> None:
        """An env that a callback has set is played from the next rollout on."""
        collector = trainer.collector
        if self.env is None or self.env is self._runners_env or envs.is_vector_of(collector.env, self.env):
            return
        self.set_env(self.env)  # The callback may have assigned it.
        if self.n_envs != collector.env.num_envs:
            raise UserError(f"set_env() cannot go from {collector.env.num_envs} to {self.n_envs} envs during learn().")
        collector.env = envs.as_vector(self.env)
        self.runner = collector
        self._runners_env = self.env
        self._restart_episodes(trainer)

    def _restart_episodes(self, trainer: Trainer) -> None:
        super()._restart_episodes(trainer)
        self._unfinished[:] = 0

    def _stride(self, call: LearnCall) -> int:
        return self.n_envs * call.world.size

    def _progress(self, call: LearnCall) -> Progress:
        raise NotImplementedError

    def _report(self, call: LearnCall, update: int, metrics: Metrics) -> None:
        """Log an update under the old names. They count from 1."""
        raise NotImplementedError


def _as_array(lstm_state: LstmState | None) -> np.ndarray | None:
    return None if lstm_state is None else lstm_state.state.cpu().numpy()


class ManyEnvs(ActorCriticRLModel):
    """PPO2 and A2C. Each rank trains a model of its own, unless `comm` is an mpi4py communicator."""

    MANY_ENVS = True
    comm: Communicator | None = None
    n_steps: int

    @property
    def n_batch(self) -> int:
        return self.n_envs * self.n_steps

    def _world(self) -> World:
        if self.learner is not None:
            return self.learner.world
        return World() if self.comm is None else world.of(self.comm)

    def _progress(self, call: LearnCall) -> Progress:
        """These classes round the total down to whole updates."""
        batch = self.n_steps * self._stride(call)
        if 0 < call.total < batch:
            say_once(f"learn({call.total}) does nothing, since one update takes {batch} steps.")
        return Progress(call.total // batch * batch, self._stride(call))

    def _log(self, call: LearnCall, update: int, metrics: Metrics, counts: Metrics) -> None:
        call.chart(metrics, "loss/")
        if call.due(update) or (update == 1 and self.verbose >= 1):
            episodes = call.means("ep_reward_mean", "ep_len_mean")
            call.log(metrics | counts | episodes | {"total_timesteps": self.num_timesteps})


class OneEnvPerRank(ActorCriticRLModel):
    """PPO1 and TRPO, which train one model on all the ranks of the job."""

    def _world(self) -> World:
        spread.refuse_mpi(self.ALGORITHM)
        return world.current()

    def _progress(self, call: LearnCall) -> Progress:
        if self.network.architecture.lstm:
            raise UserError(f"{self.ALGORITHM} cannot train an LSTM. Use PPO2.")
        if call.log_interval not in (1, self.LOG_INTERVAL) and self.verbose >= 1:
            say_once(f"{self.ALGORITHM} logs every update, whatever log_interval says.")
        call.locals["episodes_so_far"] = 0
        call.recent.clear()
        return Progress(call.total, self._stride(call))

    def _log(self, call: LearnCall, metrics: Metrics) -> None:
        call.chart(metrics, "loss/")
        if self.verbose >= 1:
            episodes = {"EpThisIter": len(call.locals["ep_infos"]), "EpisodesSoFar": call.locals["episodes_so_far"]}
            clocks = {"TimestepsSoFar": self.num_timesteps, "TimeElapsed": call.seconds}
            call.log(metrics | self._episode_means(call) | episodes | clocks)

    def _episode_means(self, call: LearnCall) -> Metrics:
        return call.means("EpRewMean", "EpLenMean")
