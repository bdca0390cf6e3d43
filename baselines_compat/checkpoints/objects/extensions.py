"""Where the layers above add what they know of a library, such as TensorFlow."""

from collections.abc import Callable
from typing import Any

from baselines_compat.checkpoints.objects.kinds import Kind

# Each gives the kinds of a class's instances, or None for a class that it does not know.
classifiers: list[Callable[[type], tuple[type[Kind], ...] | None]] = []
# State that the library keeps globally, by a name for the user.
roots: dict[str, Any] = {}


def kinds_of(cls: type) -> tuple[type[Kind], ...] | None:
    return next((found for classify in classifiers if (found := classify(cls)) is not None), None)
