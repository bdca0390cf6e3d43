"""Placeholders for observations, and their encoding as floats."""

from typing import Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.support.errors import UserError

_KINDS = ("Box", "Discrete", "MultiDiscrete", "MultiBinary")


def kind_of(space: Space) -> str:
    """Refuses any space that a network cannot take."""
    if (kind := spaces.kind_of(space)) in _KINDS:
        return str(kind)
    raise UserError(f"A network takes one of the spaces {', '.join(_KINDS)}, and not {space}.")


def encode_observation(ob_space: Any, placeholder: Tensor) -> Tensor:
    """Each discrete part becomes a one-hot vector."""
    kind = kind_of(ob_space)
    if kind == "Discrete":
        return tf.one_hot(placeholder, int(ob_space.n))
    if kind == "MultiDiscrete":
        indices = tf.cast(placeholder, tf.int32)
        return tf.concat([tf.one_hot(indices[..., part], int(n)) for part, n in enumerate(ob_space.nvec)], axis=-1)
    return tf.cast(placeholder, tf.float32)


def observation_input(
    ob_space: Any, batch_size: int | None = None, name: str = "Ob", scale: bool = False
) -> tuple[Tensor, Tensor]:
    """A placeholder and its encoding. `scale` maps a bounded Box to [0, 1]."""
    is_box = kind_of(ob_space) == "Box"
    placeholder = tf.placeholder(ob_space.dtype if is_box else tf.int32, (batch_size, *ob_space.shape), name)
    encoded = encode_observation(ob_space, placeholder)
    if kind_of(ob_space) == "MultiDiscrete":
        encoded = tf.expand_dims(encoded, 1)  # Scripts' own layers expect this axis.
    if scale and is_box:
        low, high = ob_space.low, ob_space.high
        if np.isfinite([low, high]).all() and (low != high).any():
            encoded = (encoded - low) / (high.astype(np.float32) - low.astype(np.float32))
    return placeholder, encoded


def observation_placeholder(ob_space: Space, batch_size: int | None = None, name: str = "Ob") -> Tensor:
    """baselines' placeholder, which has the space's own type. It read bytes as unsigned."""
    kind_of(ob_space)
    dtype = np.uint8 if ob_space.dtype == np.int8 else ob_space.dtype
    return tf.placeholder(dtype, (batch_size, *ob_space.shape), name)


def openai_observation_input(ob_space: Space, batch_size: int | None = None, name: str = "Ob") -> tuple[Tensor, Tensor]:
    placeholder = observation_placeholder(ob_space, batch_size, name)
    return placeholder, encode_observation(ob_space, placeholder)
