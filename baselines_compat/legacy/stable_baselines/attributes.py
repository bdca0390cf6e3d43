"""The old models' plain attributes that nothing here needs. Each is worked out when it is read."""

from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.envs.spaces import kind_of
from baselines_compat.legacy.policies import own_graphs
from baselines_compat.legacy.stable_baselines import policy_objects
from baselines_compat.legacy.stable_baselines.absent import NoSession, absent_attribute
from baselines_compat.parallel import launch

Getters = dict[str, Callable[[Any], Any]]


def _episode_reward(model: Any) -> np.ndarray | None:
    """The returns of the episodes under way. The old models counted them only for TensorBoard."""
    if model.learner is None:
        return None
    if model.tensorboard_log is None:
        return np.zeros(model.n_envs)
    return model._unfinished[:, 0].copy() if model.KIND == "actor_critic" else np.array(model._returns[-1:])


def _sac_infos(model: Any) -> list[str]:
    tuned = ["ent_coef_loss", "ent_coef"] if str(model.ent_coef).startswith("auto") else []
    return ["policy_loss", "qf1_loss", "qf2_loss", "value_loss", "entropy", *tuned]


_OF_ALL: Getters = {
    "sess": lambda _: NoSession(),
    "episode_reward": _episode_reward,
    "_vec_normalize_env": lambda model: model.get_vec_normalize_env(),
    "_requires_vec_env": lambda model: model.MANY_ENVS,
    "_vectorize_action": lambda _: False,
}
_OF_TRPO: Getters = {
    "loss_names": lambda _: ["optimgain", "meankl", "entloss", "surrgain", "entropy"],
    "nworkers": lambda _: launch.detect().size,
    "rank": lambda _: launch.rank(),
}
_WITHOUT_GAIL = {
    "using_gail": False,
    "expert_dataset": None,
    "reward_giver": None,
    "hidden_size_adversary": 100,
    "adversary_entcoeff": 1e-3,
    "g_step": 1,
    "d_step": 1,
    "d_stepsize": 3e-4,
}
_MANY_ENVS: Getters = {"train_model": lambda model: model.step_model, "_runner": lambda model: model.runner}
_SCHEDULED: Getters = _MANY_ENVS | {"learning_rate_schedule": lambda model: model._schedule}
_BY_ALGORITHM: dict[str, Getters] = {
    "PPO2": _MANY_ENVS
    | {"loss_names": lambda _: ["policy_loss", "value_loss", "policy_entropy", "approxkl", "clipfrac"]},
    "A2C": _SCHEDULED,
    "ACKTR": _SCHEDULED
    | {
        "trained": lambda model: model.learner is not None,
        "continuous_actions": lambda model: kind_of(model.action_space) == "Box",
    },
    "ACER": _SCHEDULED | {"n_act": lambda model: model.action_space.n},
    "PPO1": {"loss_names": lambda _: ["pol_surr", "pol_entpen", "vf_loss", "kl", "ent"]},
    "TRPO": _OF_TRPO | {name: lambda _, value=value: value for name, value in _WITHOUT_GAIL.items()},  # type: ignore[misc]
    "GAIL": _OF_TRPO,
    "DQN": {
        "step_model": policy_objects.QPolicy,
        "proba_step": lambda model: model.step_model.proba_step,
        "exploration": lambda _: None,
        "beta_schedule": lambda _: None,
    },
    "SAC": {"policy_tf": policy_objects.GaussianPolicy, "infos_names": _sac_infos},
    "TD3": {"policy_tf": policy_objects.ActorPolicy, "infos_names": lambda _: ["qf1_loss", "qf2_loss"]},
    "DDPG": {"policy_tf": policy_objects.ActorAndCriticPolicy},
}


def find(model: Any, name: str) -> Any:
    """For a name that the model itself lacks."""
    if model._traced is not None and name in own_graphs.ATTRIBUTES:
        return own_graphs.ATTRIBUTES[name](model._traced)
    if getter := _BY_ALGORITHM.get(model.ALGORITHM, {}).get(name) or _OF_ALL.get(name):
        return getter(model)
    if hasattr(type(model), name):
        return object.__getattribute__(model, name)  # A property has failed, and its own error says why.
    raise absent_attribute(model, name)
