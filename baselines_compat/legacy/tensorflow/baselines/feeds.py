"""deepq's inputs: `get` gives the tensor that a network reads, and `make_feed_dict` what a session is fed."""

from collections.abc import Sequence
from typing import Any

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.inputs import openai_observation_input
from baselines_compat.legacy.tensorflow.tf_util import adjust_shape, is_placeholder
from baselines_compat.support.errors import UserError


class TfInput:
    def __init__(self, name: str = "(unnamed)") -> None:
        self.name = name

    def get(self) -> Tensor:
        raise NotImplementedError(f"{type(self).__name__} does not define get.")

    def make_feed_dict(self, data: Any) -> dict[Tensor, Any]:
        raise NotImplementedError(f"{type(self).__name__} does not define make_feed_dict.")


class PlaceholderTfInput(TfInput):
    def __init__(self, placeholder: Tensor) -> None:
        super().__init__(placeholder.name)
        self._placeholder = placeholder

    def get(self) -> Tensor:
        return self._placeholder

    def make_feed_dict(self, data: Any) -> dict[Tensor, Any]:
        return {self._placeholder: adjust_shape(self._placeholder, data)}


class BatchInput(PlaceholderTfInput):
    def __init__(self, shape: Sequence[int], dtype: Any = "float32", name: str | None = None) -> None:
        super().__init__(tf.placeholder(dtype, [None, *shape], name))


class Uint8Input(BatchInput):
    """A batch that is fed as bytes, and read as floats from 0 to 1."""

    def __init__(self, shape: Sequence[int], name: str | None = None) -> None:
        super().__init__(shape, "uint8", name)
        self._output = tf.cast(self._placeholder, tf.float32) / 255

    def get(self) -> Tensor:
        return self._output


class ObservationInput(PlaceholderTfInput):
    """A batch of observations, read as floats."""

    def __init__(self, observation_space: Space, name: str | None = None) -> None:
        placeholder, self.processed_inpt = openai_observation_input(observation_space, name=name or "Placeholder")
        super().__init__(placeholder)

    def get(self) -> Tensor:
        return self.processed_inpt


def ensure_tf_input(thing: Any) -> TfInput:
    if hasattr(thing, "make_feed_dict"):
        return thing
    if is_placeholder(thing):
        return PlaceholderTfInput(thing)
    raise UserError(f"An input is a placeholder or a TfInput, and not {thing!r}.")
