"""The methods that a script's own policy or model class replaces: each is used, or refused by name."""

from typing import Any

from baselines_compat.errors import UserError
from baselines_compat.legacy.models import policies
from baselines_compat.networks.model_file import ModelFile
from baselines_compat.notices import say_once

USED_BY_ACTOR_CRITICS = ("step", "value", "proba_step")
# The old classes called these to build or run a TensorFlow graph, and nothing here does.
_OF_POLICIES = ("_setup_init", "make_actor", "make_critic", "make_critics", *USED_BY_ACTOR_CRITICS)
_OF_MODELS = ("_make_runner", "_train_step", "_setup_learn", "_init_num_timesteps")
_OF_DDPG = (*_OF_MODELS, "_policy", "_store_transition", "_adapt_param_noise", "_update_target_net")


def replaced(cls: type, names: tuple[str, ...] | list[str]) -> list[str]:
    own = [base for base in cls.__mro__ if not base.__module__.startswith("baselines_compat.")]
    return [name for name in names if any(name in vars(base) for base in own)]


def unused_of_policy(policy: type) -> list[str]:
    used = USED_BY_ACTOR_CRITICS if getattr(policy, "kind", "") == "actor_critic" else ()
    return [f"{policy.__name__}.{name}" for name in replaced(policy, _OF_POLICIES) if name not in used]


def refuse_unused(model: type, policy: type) -> None:
    names = _OF_DDPG if getattr(model, "KIND", "") == "ddpg" else _OF_MODELS
    if unused := unused_of_policy(policy) + [f"{model.__name__}.{name}" for name in replaced(model, names)]:
        raise UserError(
            f"{' and '.join(unused)} would never be called, since torch trains the model here. "
            "Move that work into a wrapper of the env, or into a callback."
        )


def for_loading(policy: Any, file: ModelFile, kwargs: dict[str, Any]) -> Any:
    """A stored model always opens. Where its policy's own methods cannot come with it, the user is told."""
    dropped = unused_of_policy(policy)
    if own := replaced(policy, USED_BY_ACTOR_CRITICS):
        try:
            policies.instance_of(policy, file.observation_space, file.action_space, kwargs)
        except NotImplementedError:  # Its constructor builds a TensorFlow graph.
            dropped = [f"{policy.__name__}.{name}" for name in own]
    dropped += [f"{policy.__name__}.{name}" for name in file.settings.get("policy_methods", ()) if name not in own]
    if not dropped:
        return policy
    say_once(f"The model acts by its network alone, and without {' and '.join(dropped)}, which cannot be used here.")
    return policies.ready_made(file.architecture, policy.__name__)
