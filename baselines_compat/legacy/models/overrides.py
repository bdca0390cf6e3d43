"""The methods that a script's own policy or model class replaces: each is used, or refused by name."""

from baselines_compat.errors import UserError

USED_BY_ACTOR_CRITICS = ("step", "value", "proba_step")
# The old classes called these to build or run a TensorFlow graph, and nothing here does.
_OF_POLICIES = ("_setup_init", "make_actor", "make_critic", "make_critics", *USED_BY_ACTOR_CRITICS)
_OF_MODELS = (
    "_make_runner _train_step _train _policy _store_transition _setup_learn _init_num_timesteps "
    "_adapt_param_noise _update_target_net _setup_target_network_updates _setup_actor_optimizer _setup_critic_optimizer"
).split()


def replaced(cls: type, names: tuple[str, ...] | list[str]) -> list[str]:
    own = [base for base in cls.__mro__ if not base.__module__.startswith("baselines_compat.")]
    return [name for name in names if any(name in vars(base) for base in own)]


def refuse_unused(model: type, policy: type) -> None:
    used = USED_BY_ACTOR_CRITICS if getattr(policy, "kind", "") == "actor_critic" else ()
    unused = [f"{policy.__name__}.{name}" for name in replaced(policy, _OF_POLICIES) if name not in used]
    unused += [f"{model.__name__}.{name}" for name in replaced(model, _OF_MODELS)]
    if unused:
        raise UserError(
            f"{' and '.join(unused)} would never be called, since torch trains the model here. "
            "Move that work into a wrapper of the env, or into a callback."
        )
