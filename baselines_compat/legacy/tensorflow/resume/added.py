"""What a script keeps in the objects of TensorFlow and Keras, as against what those libraries keep there."""

import dis
import functools
import inspect
from typing import Any

from baselines_compat.checkpoints.objects.classes import module_of
from baselines_compat.checkpoints.objects.kinds import Attributes, Kind
from baselines_compat.checkpoints.objects.kinds.base import Fields
from baselines_compat.legacy.tensorflow import api
from baselines_compat.support.user_code import package_of

# The libraries set these from outside the object.
_PRIVATE_PREFIXES = ("_self_", "_keras_", "_tf_", "_baselines_compat_", "_obj_reference_counts", "_serialized_")


def is_librarys(cls: type) -> bool:
    return package_of(module_of(cls)) in api.PACKAGES


@functools.cache
def _assigned_by(cls: type) -> frozenset[str]:
    """The attributes that a class's own methods assign."""
    parts = [(one.fget, one.fset) if isinstance(one, property) else (one,) for one in vars(cls).values()]
    functions = [one for part in parts for one in part if inspect.isfunction(one)]
    functions = list(filter(inspect.isfunction, map(inspect.unwrap, functions)))
    steps = (step for one in functions for step in dis.get_instructions(one))
    # Keras also assigns private ones by their names as text.
    texts = [text for one in functions for text in one.__code__.co_consts if str(text).startswith("_")]
    stored = frozenset(step.argval for step in steps if step.opname == "STORE_ATTR")
    return stored.union(texts) if is_librarys(cls) else stored


@functools.cache
def _librarys_attributes(cls: Any) -> frozenset[str]:
    theirs = frozenset().union(*(_assigned_by(base) for base in cls.__mro__ if is_librarys(base)))
    return theirs.difference(*(_assigned_by(base) for base in cls.__mro__ if not is_librarys(base)))


def rates(obj: Any) -> Fields:
    """Eager code may anneal a setting, such as a dropout's rate or a learning rate, by assigning it."""
    theirs = _librarys_attributes(obj.__class__)
    return {name: value for name, value in vars(obj).items() if name in theirs and isinstance(value, float)}


class AddedAttributes(Attributes):
    """What a script keeps in one of the libraries' objects, as by deriving from its class."""

    def read(self, obj: Any) -> Fields:
        theirs = _librarys_attributes(obj.__class__)
        own = {name: value for name, value in vars(obj).items() if name not in theirs}
        return {name: value for name, value in own.items() if not name.startswith(_PRIVATE_PREFIXES)}

    def blueprint(self, obj: Any) -> None:
        return None


class Wrapper(Kind):
    """Keras wraps the containers that a layer is given, and `tf.function` wraps a function."""

    def read(self, obj: Any) -> Fields:
        name = next(name for name in ("_storage", "_python_function", "__wrapped__") if hasattr(obj, name))
        return {name: getattr(obj, name)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        setattr(obj, name, value)

    def blueprint(self, obj: Any) -> list | None:
        return None if callable(obj) else [isinstance(obj, dict)]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return cls({} if blueprint[0] else [])
