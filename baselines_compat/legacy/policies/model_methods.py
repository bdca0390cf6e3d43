"""The methods that a script has replaced in a model or in its policy: each is used, or refused by name."""

import functools
from typing import TYPE_CHECKING, Any, NoReturn, Protocol

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.legacy.policies import general, overrides
from baselines_compat.legacy.policies.overrides import ACTING, replaced
from baselines_compat.legacy.policies.plain_methods import is_plain
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError
from baselines_compat.support.unused_overrides import refuse_uncalled

if TYPE_CHECKING:
    from baselines_compat.legacy.policies.tracing.trace import Trace

_NEEDED_BY = {"step": ("predict", "learn"), "value": ("learn",), "proba_step": ("action_probability",)}
# The old classes called these to build or run a TensorFlow graph.
_OF_MODELS = (
    "_make_runner _train_step _setup_learn _init_num_timesteps _init_callback _is_vectorized_observation "
    "_setup_load_operations _save_to_file _save_to_file_zip _save_to_file_cloudpickle _load_from_file "
    "_load_from_file_cloudpickle "
)
_OF_DDPG = (
    "_policy _store_transition _adapt_param_noise _update_target_net _initialize _reset _get_stats _setup_stats "
    "_setup_actor_optimizer _setup_critic_optimizer _setup_param_noise _setup_popart _setup_target_network_updates"
)
# The old classes kept these in each model, where a script could put its own.
_ASSIGNED = {"DQN": ("act", "update_target", "step_model"), "A2C": ("learning_rate_schedule",)}
_ADVICE = "Since torch trains the model, move that work into a wrapper of the env, or into a callback."


class Model(Protocol):
    """What a policy needs of the model that has it."""

    ALGORITHM: str
    KIND: str
    policy: Any
    policy_kwargs: dict[str, Any] | None
    _traced: "Trace | None"
    _also_saved: dict[str, Any]

    def _architecture(self) -> Architecture: ...


def of_acting(model: Model) -> list[str]:
    """The methods that the script has replaced, in its policy's class or in the model itself."""
    in_policy = model._traced.own_methods if model._traced else replaced(model.policy, ACTING)
    return [name for name in ACTING if name in in_policy or name in vars(model)]


def needed_by_file(model: Model) -> list[str]:
    """Those for which the stored network cannot stand in."""
    plain = model._traced.plain_methods if model._traced else ()
    return [name for name in of_acting(model) if name not in plain or name in vars(model)]


def refuse_unused(model: Model, has_graph: bool) -> None:
    assigned = [f"model.{name}" for name in _ASSIGNED.get(model.ALGORITHM, ()) if name in vars(model)]
    if unused := assigned if has_graph else overrides.unused_of_policy(model.policy) + assigned:
        raise UserError(f"{' and '.join(unused)} would never be called here. {_ADVICE}")
    refuse_uncalled(model, _OF_MODELS + _OF_DDPG * (model.KIND == "ddpg"), _ADVICE)


def _needs_graph_to_act(policy: Any, own: list[str], file: ModelFile, kwargs: dict[str, Any]) -> bool:
    if file.architecture.blueprint is not None or not set(own).isdisjoint(overrides.using_session(policy)):
        return True
    if own:
        try:
            general.instance_of(policy, file.observation_space, file.action_space, kwargs)
        except NotImplementedError:  # Its constructor builds a TensorFlow graph.
            return True
    return False


def _refuse_call(message: str, *args: object, **kwargs: object) -> NoReturn:
    raise UserError(message)


def fit_to_file(model: Model, file: ModelFile, given: dict[str, Any]) -> None:
    """A stored model always opens. Where its policy's own methods cannot come with it, what needs them is refused."""
    policy, own = model.policy, replaced(model.policy, ACTING)
    usable = [] if _needs_graph_to_act(policy, own, file, model.policy_kwargs or {}) else own
    stored = () if given.get("policy") else file.settings.get("policy_methods", ())
    plain = [name for name in own if file.architecture.blueprint is not None and is_plain(policy, name)]
    needed = given.get("policy_methods", [*(name for name in own if name not in plain), *stored])
    if usable != own or overrides.unused_of_policy(policy):
        model.policy, usable = general.ready_made(file.architecture, policy.__name__), []
    if missing := [name for name in ACTING if name in needed and name not in usable]:
        model._also_saved["policy_methods"] = missing
    for name in missing:
        message = (
            f"The model needs its script's own {policy.__name__}.{name}, which a file does not hold. Define that "
            "class before load(), with the tensorflow extra if it builds a graph. If the method only ran the network, "
            "pass custom_objects={'policy_methods': []}."
        )
        vars(model).update(dict.fromkeys(_NEEDED_BY[name], functools.partial(_refuse_call, message)))
