"""HER."""

import functools
from typing import Any

from baselines_compat.errors import UserError
from baselines_compat.legacy.files import models
from baselines_compat.legacy.models import envs, hindsight
from baselines_compat.legacy.models.continuous import SAC, TD3
from baselines_compat.legacy.models.ddpg import DDPG
from baselines_compat.legacy.models.dqn import DQN
from baselines_compat.legacy.models.off_policy import OffPolicyRLModel

_WRAPPED: dict[str, Any] = {cls.ALGORITHM: cls for cls in (DQN, SAC, TD3, DDPG)}


def _flat(env: Any) -> Any:
    if env is None or isinstance(env, hindsight.HERGoalEnvWrapper):
        return env
    return hindsight.HERGoalEnvWrapper(envs.as_single(env, "HER"))


def _joined(observation: Any) -> Any:
    return hindsight.joined(observation) if isinstance(observation, dict) else observation


class HER:
    """An off-policy model that learns from a goal env. Other arguments and attributes are that model's."""

    def __init__(
        self,
        policy: Any,
        env: Any,
        model_class: Any,
        n_sampled_goal: int = 4,
        goal_selection_strategy: Any = "future",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        if not (isinstance(model_class, type) and issubclass(model_class, OffPolicyRLModel)):
            raise UserError(f"HER wraps one of {', '.join(_WRAPPED)}, not {model_class}.")
        make: Any = model_class
        self._wrap(make(policy, _flat(env), *args, **kwargs), n_sampled_goal, goal_selection_strategy)

    def _wrap(self, model: Any, n_sampled_goal: int, goal_selection_strategy: Any) -> None:
        vars(self).update(model=model, model_class=type(model))
        self.n_sampled_goal, self.goal_selection_strategy = n_sampled_goal, goal_selection_strategy

    def __getattr__(self, name: str) -> Any:
        if "model" not in vars(self):
            raise AttributeError(name)
        return getattr(self.model, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "goal_selection_strategy":
            known = hindsight.KEY_TO_GOAL_STRATEGY
            value = known.get(value, value)
            if value not in known.values():
                raise UserError(f"goal_selection_strategy is one of {', '.join(known)}, not {value!r}.")
        if name in ("n_sampled_goal", "goal_selection_strategy"):
            # A callback sees the inner model, and what it saves must open as HER.
            self.model._also_saved[name] = value if name == "n_sampled_goal" else value.name.lower()
        setattr(self.model, name, value)

    def set_env(self, env: Any) -> None:
        self.model.set_env(_flat(env))

    def learn(
        self,
        total_timesteps: float,
        callback: Any = None,
        log_interval: int | None = 100,
        tb_log_name: str = "HER",
        reset_num_timesteps: bool = True,
        **kwargs: Any,
    ) -> "HER":
        wrap = functools.partial(
            hindsight.HindsightExperienceReplayWrapper,
            n_sampled_goal=self.n_sampled_goal,
            goal_selection_strategy=self.goal_selection_strategy,
            wrapped_env=self.env,
        )
        self.model.learn(total_timesteps, callback, log_interval, tb_log_name, reset_num_timesteps, wrap, **kwargs)
        return self

    def predict(self, observation: Any, state: Any = None, mask: Any = None, deterministic: bool = True) -> tuple:
        return self.model.predict(_joined(observation), state, mask, deterministic)

    def action_probability(self, observation: Any, *args: Any, **kwargs: Any) -> Any:
        return self.model.action_probability(_joined(observation), *args, **kwargs)

    @classmethod
    def load(cls, load_path: Any, env: Any = None, custom_objects: Any = None, **kwargs: Any) -> "HER":
        file, given = models.read(load_path, custom_objects, kwargs), (custom_objects or {}) | kwargs
        if "n_sampled_goal" not in file.settings or file.algorithm not in _WRAPPED:
            raise UserError(f"{load_path} holds a {file.algorithm} model without HER. Use {file.algorithm}.load.")
        her, stored = cls.__new__(cls), file.settings | given
        model = _WRAPPED[file.algorithm]._from_file(file, _flat(env), given)
        her._wrap(model, stored["n_sampled_goal"], stored.get("goal_selection_strategy", "future"))
        return her
