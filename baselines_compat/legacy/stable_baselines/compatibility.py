"""Whether a model's arguments, envs and replay buffer fit each other. Each is checked once, when they meet."""

import dataclasses
import typing
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.envs.spaces import Space
from baselines_compat.experience.noise import AdaptiveParamNoiseSpec
from baselines_compat.experience.segment import observation_dtype
from baselines_compat.legacy.common.buffers import PrioritizedReplayBuffer, ReplayBuffer, RingStorage
from baselines_compat.legacy.common.normalize import unwrap_vec_normalize
from baselines_compat.legacy.common.schedules import SCHEDULES
from baselines_compat.legacy.stable_baselines import truncation
from baselines_compat.legacy.stable_baselines.envs import compare_space
from baselines_compat.support.errors import FailedCheck, NotFound, Unsupported, UserError, WrongType
from baselines_compat.support.notices import say_once

# The least value of each argument that counts something. Those of the first kind cannot be floats such as 1e3.
_SIZES = dict.fromkeys(
    "n_steps nminibatches noptepochs batch_size timesteps_per_batch timesteps_per_actorbatch optim_epochs".split(), 1
) | {"gradient_steps": 0, "nb_train_steps": 0}
_INTERVALS = dict.fromkeys(
    "train_freq nb_rollout_steps policy_delay target_update_interval target_network_update_freq kfac_update".split(), 1
)


def check_arguments(model: Any) -> None:
    for field in dataclasses.fields(model):
        _check_argument(model.ALGORITHM, field.name, getattr(model, field.name, None), field.type)


def check_model(model: Any) -> None:
    """A script may assign to the arguments at any time, so this waits for `learn`."""
    check_arguments(model)
    normalizer = unwrap_vec_normalize(model.env)
    space = model.observation_space
    takes_floats = observation_dtype(space).kind == "f" or truncation.applies_to(model)
    if normalizer is not None and normalizer.norm_obs and not takes_floats:
        raise UserError(f"VecNormalize cannot normalise the {space.dtype} values of {space}. Pass norm_obs=False.")


def _check_argument(algorithm: str, name: str, value: Any, annotation: Any) -> None:
    """A field's annotation tells whether it takes a number, and whether a function or a string will do too."""
    kinds = [typing.get_origin(kind) or kind for kind in typing.get_args(annotation) or [annotation]]
    wanted = None
    error: type[UserError] = WrongType
    if name in ("schedule", "lr_schedule") and value not in SCHEDULES:
        wanted = f"one of {', '.join(SCHEDULES)}"
        error = Unsupported if name == "schedule" else NotFound
    elif name in _SIZES and not (isinstance(value, int | np.integer) and value >= _SIZES[name]):
        wanted = f"an int of {_SIZES[name]} or more"
    elif name in _INTERVALS and not (_is_number(value) and value >= _INTERVALS[name]):
        wanted = f"a number of {_INTERVALS[name]} or more"
    elif annotation is bool and isinstance(value, AdaptiveParamNoiseSpec):
        say_once(f"{algorithm} tunes its own noise, and takes the AdaptiveParamNoiseSpec for {name}=True.")
    elif kinds[0] in (int, float) and typing.get_origin(annotation) is not tuple and not _is_number(value):
        if Callable in kinds and not (callable(value) or value is None):
            wanted = "a number, or a function of the share of training that is left"
            error = FailedCheck
        elif Callable not in kinds and value is not None and not (str in kinds and isinstance(value, str)):
            wanted = "a number"
    if wanted:
        advice = f" A callback can change model.{name} during training." * (wanted == "a number" and callable(value))
        raise error(f"{algorithm}'s {name} must be {wanted}, not {value!r}.{advice}")


def _is_number(value: object) -> bool:
    return hasattr(value, "__float__")


def check_replay(model: Any, steps: int) -> None:
    """A buffer may be smaller than a batch if this call of `learn`, which takes `steps`, only collects."""
    buffer = model.replay_buffer.replay_buffer if model.is_using_her() else model.replay_buffer
    if not hasattr(buffer, "can_sample"):
        kind = type(buffer).__name__
        raise UserError(f"replay_buffer needs a ReplayBuffer's add, can_sample and sample, which a {kind} lacks.")
    if type(buffer) not in (ReplayBuffer, PrioritizedReplayBuffer):
        return
    if buffer.buffer_size < model.batch_size and model.num_timesteps + steps > getattr(model, "learning_starts", 0):
        sizes = f"buffer_size={buffer.buffer_size} cannot hold a batch of batch_size={model.batch_size}"
        raise UserError(f"{sizes}, so {model.ALGORITHM} would never learn. Raise buffer_size.")
    if isinstance(buffer.storage, RingStorage):
        held = [space.shape for space in buffer.storage._spaces]
        needed = [model.observation_space.shape, model.action_space.shape]
        if held != needed:
            raise UserError(
                f"replay_buffer is for observations and actions of the shapes {held}, but the model's are {needed}. "
                "Use the buffer of a model with the same spaces."
            )


def check_eval_env(model: Any, env: Any) -> None:
    """An env that is to score a model must show it what the training env does."""
    given: Space = env.observation_space
    if given.shape != model.observation_space.shape:
        needs_her = "desired_goal" in getattr(given, "spaces", ())
        raise UserError(
            f"The model's observation space is {model.observation_space}, but eval_env's is {given}. "
            + ("Wrap eval_env in HERGoalEnvWrapper." if needs_her else "Give it the training env's wrappers.")
        )
    compare_space("action", "the model", model.action_space, "eval_env", env.action_space)


def check_eval_normalization(env: Any, eval_env: Any) -> None:
    """`eval_env` gets the statistics of `env`, so both must normalise the same things."""
    source, target = unwrap_vec_normalize(env), unwrap_vec_normalize(eval_env)
    shapes = [layer.observation_space.shape if layer and layer.norm_obs else None for layer in (source, target)]
    if shapes[0] != shapes[1]:
        training, evaluation = ("nothing" if shape is None else f"observations of shape {shape}" for shape in shapes)
        raise UserError(
            f"The training env normalises {training}, but eval_env {evaluation}. "
            "Give both a VecNormalize, in the same place and with the same norm_obs, or neither."
        )
