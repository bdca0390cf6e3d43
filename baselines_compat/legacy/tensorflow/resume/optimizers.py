"""The state of optimisers. Eager ones make their slots at the first update, and a restore puts those in place."""

import weakref
from collections.abc import Iterator
from typing import Any

from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.checkpoints.objects.kinds.base import Fields
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.patching import around
from baselines_compat.legacy.tensorflow.resume.added import AddedAttributes, rates
from baselines_compat.legacy.tensorflow.resume.first_use import is_first_use

# An eager optimiser knows a variable only by such a key.
_by_key: weakref.WeakValueDictionary[Any, Any] = weakref.WeakValueDictionary()


class KerasOptimizer(Kind):
    def read(self, obj: Any) -> Fields:
        if not tf.executing_eagerly():
            return {f"hyper {name}": value for name, value in obj._hyper.items() if not is_first_use(value)}
        slots = [(key, name, slot) for key, named in obj._slots.items() for name, slot in named.items()]
        return {f"hyper {name}": value for name, value in obj._hyper.items()} | {
            "slots": tuple((_by_key.get(key), name, slot) for key, name, slot in slots),
            "_hypers_created": obj._hypers_created,
            "_iterations": obj._iterations,
            "_slot_names": tuple(obj._slot_names),
            "_weights": tuple(obj._weights),
        }

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name.startswith("hyper "):
            obj._hyper[name.removeprefix("hyper ")] = value
        elif name == "slots":
            for key, slot_name, slot in _keyed(value):
                obj._slots.setdefault(key, {})[slot_name] = slot
        else:
            vars(obj)[name] = list(value) if isinstance(value, tuple) else value


class OwnKerasOptimizer(AddedAttributes):
    """One on Keras 2.2's base. A restore calls its `get_updates` again, and a session has its variables' values."""

    def read(self, obj: Any) -> Fields:
        fields = {name: value for name, value in super().read(obj).items() if name not in ("updates", "weights")}
        return {name: value for name, value in fields.items() if not _is_built_at_first_use(value)}


def _is_built_at_first_use(value: Any) -> bool:
    return any(map(_is_built_at_first_use, value)) if isinstance(value, list | tuple) else is_first_use(value)


class TfOptimizer(Kind):
    """One of `tf.train`'s."""

    def read(self, obj: Any) -> Fields:
        if not tf.executing_eagerly():
            return {}
        slots = [(key, name, slot) for name, keyed in obj._slots.items() for key, slot in keyed.items()]
        # A learning rate may also be a variable or a function.
        fields = rates(obj) | {name: value for name, value in vars(obj).items() if name in ("_lr", "_learning_rate")}
        return fields | {
            "slots": tuple((_by_key.get(key), name, slot) for key, name, slot in slots),
            "others": tuple(obj._non_slot_dict.items()),
        }

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "slots":
            for key, slot_name, slot in _keyed(value):
                obj._slots.setdefault(slot_name, {})[key] = slot
        elif name == "others":
            obj._non_slot_dict.update(value)
        else:
            vars(obj)[name] = value


def _keyed(slots: tuple) -> Iterator[tuple[Any, str, Any]]:
    """A slot whose variable is unknown was made before we watched, and so this start has it too."""
    for variable, name, slot in slots:
        if variable is not None:
            _by_key[variable._unique_id] = variable
            yield variable._unique_id, name, slot


def watch() -> None:
    from tensorflow.python.training import optimizer
    from tf_keras.src.optimizers.legacy import optimizer_v2

    def remember(original: Any, variable: Any) -> Any:
        key = original(variable)
        if key not in _by_key and tf.executing_eagerly_outside_functions():
            _by_key[key] = variable
        return key

    around(optimizer, "_var_key")(remember)
    around(optimizer_v2, "_var_key")(remember)
