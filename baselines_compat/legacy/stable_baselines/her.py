"""HER."""

import functools
from typing import Any

from baselines_compat.envs.goals import HERGoalEnvWrapper, joined
from baselines_compat.experience.hindsight import STRATEGIES, GoalSelectionStrategy
from baselines_compat.legacy.model_files.models import Source
from baselines_compat.legacy.policies.general import Policy
from baselines_compat.legacy.stable_baselines import envs, hindsight
from baselines_compat.legacy.stable_baselines.callbacks import Callback
from baselines_compat.legacy.stable_baselines.continuous import SAC, TD3
from baselines_compat.legacy.stable_baselines.ddpg import DDPG
from baselines_compat.legacy.stable_baselines.dqn import DQN
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.off_policy import OffPolicyRLModel
from baselines_compat.legacy.stable_baselines.saving import read_for_loading
from baselines_compat.support.errors import FailedCheck, NotFound
from baselines_compat.support.unused_overrides import refuse_uncalled

_WRAPPED: dict[str, Any] = {cls.ALGORITHM: cls for cls in (DQN, SAC, TD3, DDPG)}


def _flat(env: AnyEnv | None) -> HERGoalEnvWrapper | None:
    if env is None or isinstance(env, HERGoalEnvWrapper):
        return env
    return HERGoalEnvWrapper(envs.as_single(env, "HER"))


def _joined(observation: Any) -> Any:
    return joined(observation) if isinstance(observation, dict) else observation


class HER:
    """Hindsight Experience Replay (Andrychowicz et al., 2017).

    An off-policy model that learns from a goal env. Other arguments and attributes are that model's.
    """

    def __init__(
        self,
        policy: Policy,
        env: AnyEnv | None,
        model_class: type[OffPolicyRLModel],
        n_sampled_goal: int = 4,
        goal_selection_strategy: GoalSelectionStrategy | str = "future",
        *args: object,
        **kwargs: object,
    ) -> None:
        if not (isinstance(model_class, type) and issubclass(model_class, OffPolicyRLModel)):
            raise FailedCheck(f"HER wraps one of {', '.join(_WRAPPED)}, not {model_class}.")
        make: Any = model_class
        self._wrap(make(policy, _flat(env), *args, **kwargs), n_sampled_goal, goal_selection_strategy)

    def _wrap(self, model: Any, n_sampled_goal: int, goal_selection_strategy: GoalSelectionStrategy | str) -> None:
        vars(self).update(model=model, model_class=type(model))
        self.n_sampled_goal, self.goal_selection_strategy = n_sampled_goal, goal_selection_strategy

    def __getattr__(self, name: str) -> Any:
        if "model" not in vars(self):
            raise AttributeError(name)
        return getattr(self.model, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "goal_selection_strategy":
            value = STRATEGIES.get(value, value)
            if value not in STRATEGIES.values():
                raise FailedCheck(f"goal_selection_strategy is one of {', '.join(STRATEGIES)}, not {value!r}.")
        if name in ("n_sampled_goal", "goal_selection_strategy"):
            # A callback sees the inner model, and what it saves must open as HER.
            self.model._also_saved[name] = value if name == "n_sampled_goal" else value.name.lower()
            if self.model.is_using_her():
                setattr(self.model.replay_buffer, name, value)
        setattr(self.model, name, value)

    def set_env(self, env: AnyEnv | None) -> None:
        """Learn in another goal env from now on."""
        self.model.set_env(_flat(env))

    @property
    def replay_wrapper(self) -> functools.partial:
        return functools.partial(
            hindsight.HindsightExperienceReplayWrapper,
            n_sampled_goal=self.n_sampled_goal,
            goal_selection_strategy=self.model.goal_selection_strategy,
            wrapped_env=self.env,
        )

    def learn(
        self,
        total_timesteps: float,
        callback: Callback = None,
        log_interval: int | None = 100,
        tb_log_name: str = "HER",
        reset_num_timesteps: bool = True,
        **kwargs: object,
    ) -> "HER":
        """Train the inner model with relabelled goals, and return this one."""
        advice = "Pass your wrapper to the inner model's learn(), as replay_wrapper."
        refuse_uncalled(self, "_create_replay_wrapper _check_obs", advice)
        wrap = self.replay_wrapper
        self.model.learn(total_timesteps, callback, log_interval, tb_log_name, reset_num_timesteps, wrap, **kwargs)
        return self

    def predict(self, observation: Any, state: object = None, mask: object = None, deterministic: bool = True) -> tuple:
        """The inner model's `predict`. The observation may be a goal env's dict."""
        return self.model.predict(_joined(observation), state, mask, deterministic)

    def action_probability(self, observation: Any, *args: object, **kwargs: object) -> Any:
        """The inner model's `action_probability`. The observation may be a goal env's dict."""
        return self.model.action_probability(_joined(observation), *args, **kwargs)

    @classmethod
    def load(
        cls, load_path: Source, env: AnyEnv | None = None, custom_objects: dict | None = None, **kwargs: object
    ) -> "HER":
        """A HER model that any release saved. `custom_objects` and `kwargs` take the place of its settings."""
        file, given = read_for_loading(load_path, custom_objects, kwargs)
        if "n_sampled_goal" not in file.settings or file.algorithm not in _WRAPPED:
            raise NotFound(f"{load_path} holds a {file.algorithm} model without HER. Use {file.algorithm}.load.")
        her = cls.__new__(cls)
        stored: dict[str, Any] = file.settings | given
        model = _WRAPPED[file.algorithm]._from_file(file, _flat(env), given)
        her._wrap(model, stored["n_sampled_goal"], stored.get("goal_selection_strategy", "future"))
        return her
