"""What the on-policy algorithms share: acting with an actor-critic, and estimating advantages."""

from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeVar

import numpy as np
import torch
from torch import Tensor

from baselines_compat.algorithms import minibatches
from baselines_compat.algorithms.base import Algorithm, Interrupt, Metrics
from baselines_compat.algorithms.config.on_policy import OnPolicyConfig
from baselines_compat.algorithms.state import StateByName
from baselines_compat.algorithms.statistics import explained_variance
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Decision, Segment
from baselines_compat.experience.streams import Purpose, Streams
from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.lstm import LstmState
from baselines_compat.optimization.tape import Results
from baselines_compat.vec import VecEnv

ConfigT = TypeVar("ConfigT", bound=OnPolicyConfig)


@dataclass
class Rollout:
    """A segment as flat samples, step by step and then env by env, with what the policy made of them."""

    steps: int
    observations: Tensor
    actions: Tensor
    log_probs: Tensor
    values: np.ndarray
    advantages: np.ndarray
    lstm_state: LstmState | None  # The state before the first step, and the starts of all steps.

    @property
    def returns(self) -> np.ndarray:
        return self.advantages + self.values


def generalized_advantages(
    segment: Segment, values: np.ndarray, cut_off: np.ndarray, gamma: float, lam: float
) -> np.ndarray:
    """GAE (Schulman et al., 2016). `values` has one more step, and `cut_off` the value of what a time limit cut off."""
    goes_on = ~segment.dones
    td_errors = segment.rewards.astype(np.float32) + gamma * (goes_on * values[1:] + cut_off) - values[:-1]
    decay = (goes_on * gamma * lam).astype(np.float32)
    advantages = td_errors
    for step in reversed(range(len(segment) - 1)):
        advantages[step] += decay[step] * advantages[step + 1]
    return advantages


def memory_array(memory: Tensor | None) -> np.ndarray | None:
    return None if memory is None else memory.cpu().numpy()


class OwnPolicy(Protocol):
    """A script's way to act and to judge states, which takes the place of the network's in a rollout."""

    def step(self, observations: np.ndarray, state: np.ndarray | None, starts: np.ndarray, /) -> tuple:
        """Actions, values, the LSTM's next state, and the actions' negative log probabilities."""

    def value(self, observations: np.ndarray, state: np.ndarray | None, starts: np.ndarray, /) -> np.ndarray: ...

    def proba_step(self, observations: np.ndarray, state: np.ndarray | None, starts: np.ndarray, /) -> np.ndarray: ...


class OnPolicy(Algorithm[ActorCritic, ConfigT]):
    """A subclass makes its `optimizer`, and defines `learn`."""

    shared_parts: ClassVar[tuple[str, ...]] = ("optimizer",)
    own_policy: OwnPolicy | None = None
    # What the weights that played the latest rollout made of it. The values have one more step.
    latest_values: np.ndarray
    latest_log_probs: Tensor

    def learn(self, rollout: Rollout, progress: Progress, interrupt: Interrupt) -> Metrics:
        """Take gradient steps on a rollout, and return this rank's losses."""
        raise NotImplementedError

    @classmethod
    def architecture(cls, config: ConfigT, images: bool) -> Architecture:
        return Architecture(extractor="cnn") if images else Architecture(actor=(64, 64), critic=(64, 64))

    @property
    def steps_per_iteration(self) -> int:
        return self.config.n_steps

    def attach(self, env: VecEnv, streams: Streams) -> None:
        super().attach(env, streams)
        initial = self.network.initial_lstm_state(env.num_envs)
        self.memory = None if initial is None else initial.state

    def env_state(self, env: int) -> StateByName:
        return {} if self.memory is None else {"lstm": self.memory[env]}

    def begin_segment(self) -> None:
        streams = self.streams.per_env(Purpose.ACTIONS, self.updates)
        noise = [self.network.distribution.noise(stream, self.config.n_steps) for stream in streams]
        self._noise = iter(self.network.floats(np.stack(noise, axis=1)))
        self.first_memory = self.memory

    def _lstm_state(self, memory: Tensor | None, starts: np.ndarray) -> LstmState | None:
        return None if memory is None else LstmState(memory, self.network.floats(starts))

    def act(self, observations: np.ndarray, starts: np.ndarray, progress: Progress) -> Decision:
        if self.own_policy is not None:
            with torch.no_grad():
                return self._act_by(self.own_policy, observations, starts)
        network = self.network
        lstm_inputs = () if self.memory is None else (self.memory, network.floats(starts))
        results = self.taped(self._choose, network.tensor(observations), next(self._noise), *lstm_inputs)
        extras = {name: result.clone() for name, result in results.items()}
        self.memory = extras.get("memory")
        return self._decision(extras.pop("actions").cpu().numpy(), extras)

    @torch.no_grad()
    def _choose(self, observations: Tensor, noise: Tensor, *lstm_inputs: Tensor) -> Results:
        """The actions, and what the network made of the observations."""
        network, results = self.network, {}
        if network.has_trunk:
            lstm_state = LstmState(*lstm_inputs) if lstm_inputs else None
            results["outputs"], results["values"] = network(observations, lstm_state)
            if lstm_state is not None:
                results["memory"] = lstm_state.state
        else:
            results["outputs"] = network.outputs(observations)
        return results | {"actions": network.distribution.sample(results["outputs"], noise)}

    def _act_by(self, policy: OwnPolicy, observations: np.ndarray, starts: np.ndarray) -> Decision:
        actions, values, state, negative_log_probs = policy.step(observations, memory_array(self.memory), starts)
        floats = self.network.floats
        if self.memory is not None:
            self.memory = floats(state)
        extras = {"values": floats(values), "log_probs": -floats(negative_log_probs), "memory": self.memory}
        return self._decision(np.asarray(actions), extras)

    def _decision(self, actions: np.ndarray, extras: dict) -> Decision:
        env_actions = self.network.distribution.for_env(actions) if self.config.clip_actions else actions
        return Decision(actions, env_actions, extras)

    def update(self, segment: Segment, progress: Progress, interrupt: Interrupt) -> Metrics:
        rollout = self.rollout(segment)
        if self.config.track_observations and self.network.architecture.normalize:
            self._track_observations(rollout)
        with self.network.learning():
            losses = self.mean_over_ranks(self.learn(rollout, progress, interrupt))
        self.updates += 1
        return losses | {"explained_variance": explained_variance(self.world, rollout.advantages, rollout.returns)}

    @torch.no_grad()
    def _track_observations(self, rollout: Rollout) -> None:
        """New statistics change the policy, and the update measures its steps from that changed one."""
        network = self.network
        network.encoder.count(rollout.observations.unflatten(0, (rollout.steps, -1)), self.world)
        outputs = network.outputs(rollout.observations)
        rollout.log_probs, _ = network.distribution.log_prob_and_entropy(outputs, rollout.actions)

    @torch.no_grad()
    def rollout(self, segment: Segment) -> Rollout:
        network, config = self.network, self.config
        observations = network.tensor(segment.observations[:-1]).flatten(0, 1)
        actions = torch.tensor(segment.actions, device=network.device).flatten(0, 1)
        if self.own_policy is None:
            outputs = torch.cat([extras["outputs"] for extras in segment.extras])
            log_probs, _ = network.distribution.log_prob_and_entropy(outputs, actions)
        else:
            actions = actions.float() if actions.is_floating_point() else actions
            log_probs = torch.cat([extras["log_probs"] for extras in segment.extras])
        values = self._values(segment)
        self.latest_values, self.latest_log_probs = values, log_probs
        advantages = generalized_advantages(segment, values, self._cut_off_values(segment), config.gamma, config.lam)
        lstm_state = self._lstm_state(self.first_memory, segment.starts[:-1].ravel())
        return Rollout(
            len(segment), observations, actions, log_probs, values[:-1].ravel(), advantages.ravel(), lstm_state
        )

    def values_of(self, observations: np.ndarray, memory: Tensor | None, starts: np.ndarray) -> np.ndarray:
        if self.own_policy is not None:
            return np.asarray(self.own_policy.value(observations, memory_array(memory), starts), np.float32)
        _, values = self.network(self.network.tensor(observations), self._lstm_state(memory, starts))
        return values.cpu().numpy()

    def _values(self, segment: Segment) -> np.ndarray:
        """Of all the segment's observations, by step and then by env."""
        observations, starts = segment.observations, segment.starts
        if "values" in segment.extras[0]:
            seen = torch.stack([extras["values"] for extras in segment.extras]).cpu().numpy()
            last = self.values_of(observations[-1], self.memory, starts[-1])
            return np.vstack([seen.reshape(segment.rewards.shape), last])
        # The critic shares no work with the actor, so one large batch is quicker than one at each step.
        every = observations.reshape(starts.size, *observations.shape[2:])
        return self.values_of(every, None, starts.ravel()).reshape(starts.shape)

    def _cut_off_values(self, segment: Segment) -> np.ndarray:
        values = np.zeros(segment.rewards.shape, np.float32)
        if self.config.bootstrap and segment.truncated.any():
            cuts = np.argwhere(segment.truncated).tolist()
            shape = segment.observations.shape[2:]
            observations = np.array([segment.final_observations[step, env].reshape(shape) for step, env in cuts])
            memory = None
            if self.memory is not None:
                memory = torch.stack([segment.extras[step]["memory"][env] for step, env in cuts])
            values[segment.truncated] = self.values_of(observations, memory, np.zeros(len(cuts)))
        return values

    def minibatches(self, rollout: Rollout, epochs: int, per_epoch: int) -> np.ndarray:
        """A row of sample numbers for each minibatch of each epoch."""
        streams = self.streams.per_env(Purpose.MINIBATCHES, self.updates)
        steps, envs = rollout.steps, len(streams)
        size = self.config.minibatch_size
        if self.memory is not None:
            return minibatches.whole_envs(streams[0], steps, envs, epochs, size or steps * envs // per_epoch)
        if size is None:
            return minibatches.equal_shares(streams, steps, epochs, per_epoch)
        return minibatches.shuffled(streams[0], steps * envs, epochs, size)
