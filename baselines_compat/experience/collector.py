"""The one place where training steps its envs."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from baselines_compat.envs import checks
from baselines_compat.envs.checks import BadValue
from baselines_compat.envs.core import CUTS_RETURN, TRUNCATED
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Decision, Episode, Segment, Step, observation_dtype
from baselines_compat.vec import VecEnv


class Agent(Protocol):
    """The side of an algorithm that the collector sees."""

    @property
    def steps_per_iteration(self) -> int: ...

    def begin_segment(self) -> None: ...

    def act(self, observations: np.ndarray, starts: np.ndarray, progress: Progress) -> Decision: ...


class Collector:
    """Resets the envs, and then gathers segments from them. Episodes go on from one segment to the next."""

    _STATE_KEYS = "env _first_env starts has_collected observations"
    # The latest segment and its actions, as far as they have come.
    segment: Segment | None = None
    actions: list[np.ndarray]

    def __init__(self, env: VecEnv, first_env: int = 0) -> None:
        """`first_env` is the number by which the user knows the first of these envs."""
        self.env = env
        self._first_env = first_env
        self._buffer = np.empty(0)
        self.reset()

    def reset(self) -> None:
        self.observe(self.env.reset(), steps=0)
        self.starts = np.ones(self.env.num_envs, bool)
        self.has_collected = False

    def observe(self, observations: np.ndarray, steps: int) -> None:
        """Go on from these observations, which a reset has given after that many steps."""
        try:
            self.observations = self._checked(observations)
        except BadValue as error:
            raise error.at(self._first_env, steps) from None

    def _checked(self, observations: np.ndarray) -> np.ndarray:
        """The array itself wherever it fits, since a callback may change it in place."""
        space = self.env.observation_space
        kept = checks.fitted(observations, space.shape, observation_dtype(space))
        checks.require_finite(kept, "an observation")
        return observations if np.shape(observations) == kept.shape else kept

    def collect(self, agent: Agent, progress: Progress, on_step: Callable[[Step], None]) -> Segment:
        """The next segment. It reuses the memory of the one before."""
        steps = agent.steps_per_iteration
        segment = self.segment = self._blank_segment(steps)
        actions = self.actions = []
        agent.begin_segment()
        for index in range(steps):
            decision = agent.act(segment.observations[index], segment.starts[index], progress)
            # An env may change its action in place.
            actions.append(decision.actions.copy())
            try:
                step = Step(decision, *self.env.step(decision.env_actions))
                self.observations = self._checked(step.observations)
                self._record(segment, index, step)
            except BadValue as error:
                step_count = progress.steps + (index + 1) * progress.stride
                raise error.given(decision.actions).at(self._first_env, step_count) from None
            self.starts = segment.starts[index + 1]
            on_step(step)
        segment.actions = np.array(actions)
        self.has_collected = True
        return segment

    def _blank_segment(self, steps: int) -> Segment:
        envs, space = self.env.num_envs, self.env.observation_space
        if len(self._buffer) != steps + 1:
            self._buffer = np.empty((steps + 1, envs, *space.shape), observation_dtype(space))
        segment = Segment(
            observations=self._buffer,
            starts=np.empty((steps + 1, envs), bool),
            actions=np.empty(0),
            rewards=np.empty((steps, envs)),
            truncated=np.zeros((steps, envs), bool),
            final_observations={},
            infos=[],
            extras=[],
            episodes=[],
        )
        segment.observations[0] = self.observations
        segment.starts[0] = self.starts
        return segment

    def _record(self, segment: Segment, index: int, step: Step) -> None:
        segment.observations[index + 1] = self.observations
        segment.starts[index + 1] = step.dones
        segment.rewards[index] = step.rewards
        checks.require_finite(segment.rewards[index], "a reward")
        segment.infos.append(step.infos)
        segment.extras.append(step.decision.extras)
        for env, info in enumerate(step.infos):
            if isinstance(info.get("episode"), dict):
                segment.episodes.append(Episode(index, env, info["episode"]))
            if "terminal_observation" in info and step.dones[env]:
                segment.final_observations[index, env] = np.asarray(info["terminal_observation"])
            if info.get(CUTS_RETURN):
                segment.starts[index + 1, env] = True
            elif info.get(TRUNCATED) and step.dones[env]:
                segment.truncated[index, env] = True
                checks.require_finite_last(env, segment.final_observations.get((index, env), np.zeros(0)))
