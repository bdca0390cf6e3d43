"""The kinds of state in layers, models and optimisers. In a graph, a session has their variables' values."""

import dis
import functools
import inspect
import random
import weakref
from collections.abc import Iterator
from typing import Any

from baselines_compat.checkpoints.objects.classes import module_of
from baselines_compat.checkpoints.objects.kinds import Attributes, Kind
from baselines_compat.checkpoints.objects.kinds.base import Fields
from baselines_compat.envs.state import CannotRestore
from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.resume import eager_draws
from baselines_compat.legacy.tensorflow.resume.first_use import Journal
from baselines_compat.legacy.tensorflow.resume.plumbing import Unreadable, around, attached
from baselines_compat.support.user_code import package_of

# The libraries set these from outside the object, or by their names as text.
_PRIVATE_PREFIXES = ("_self_", "_keras_", "_tf_", "_baselines_compat_", "_obj_reference_counts", "_serialized_")
# An eager optimiser knows a variable only by such a key.
_by_key: weakref.WeakValueDictionary[Any, Any] = weakref.WeakValueDictionary()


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
def _librarys_attributes(cls: type) -> frozenset[str]:
    theirs = frozenset().union(*(_assigned_by(base) for base in cls.__mro__ if is_librarys(base)))
    return theirs.difference(*(_assigned_by(base) for base in cls.__mro__ if not is_librarys(base)))


class AddedAttributes(Attributes):
    """What a script keeps in one of the libraries' objects, as by deriving from its class."""

    def read(self, obj: Any) -> Fields:
        theirs = _librarys_attributes(type(obj))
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


def _is_first_use(item: Any) -> bool:
    """Whether Keras made this tensor or variable of a graph when it first needed it."""
    return tf.is_tensor(item) and attached(Journal, item.graph).has_made(item)


class KerasLayer(Kind):
    """A model is a layer too. To compile it again in the loop is a loss."""

    compared = False

    def read(self, obj: Any) -> Fields:
        inner = obj._flatten_layers(recursive=False, include_self=False)
        optimizer = getattr(obj, "optimizer", None)
        fields = _rates(obj) | {
            "_trainable": obj._trainable,
            "stop_training": getattr(obj, "stop_training", False),
            "layers": tuple(
                layer for layer in inner if not isinstance(layer, tf.keras.layers.InputLayer | tf.keras.metrics.Metric)
            ),
            "optimizer": getattr(optimizer, "optimizer", optimizer),  # Keras wraps one of TensorFlow's.
        }
        if tf.executing_eagerly():
            return fields | _eager_fields(obj)
        targets = getattr(obj, "_feed_targets", ())
        return fields | {"compile()": tuple(target for target in targets if not _is_first_use(target))}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name == "weights":
            _build(obj, *value)
        elif name in ("layers", "optimizer", "compile()"):
            raise CannotRestore
        else:
            setattr(obj, name, value)


def _rates(obj: Any) -> Fields:
    """Eager code may anneal a setting, such as a dropout's rate or a learning rate, by assigning it."""
    theirs = _librarys_attributes(type(obj))
    return {name: value for name, value in vars(obj).items() if name in theirs and isinstance(value, float)}


def _own_weights(layer: Any) -> tuple:
    states = tf.nest.flatten(getattr(layer, "_states", None)) if layer.stateful else ()
    weights = (*layer._trainable_weights, *layer._non_trainable_weights, *states)
    return tuple(weight for weight in weights if weight is not None)


def _eager_fields(layer: Any) -> Fields:
    fields: Fields = {}
    if (loss := getattr(layer, "compiled_loss", None)) is not None:
        fields["compile()"] = attached(Unreadable, loss)
    if weights := _own_weights(layer):
        shape = getattr(layer, "_build_input_shape", None)
        shape = shape.as_list() if isinstance(shape, tf.TensorShape) and shape.rank else shape
        is_plain = isinstance(shape, list | tuple) and all(isinstance(size, int | None) for size in shape)
        fields["weights"] = (weights, tuple(shape) if is_plain else attached(Unreadable, layer))
    return fields


def _build(layer: Any, weights: tuple, shape: tuple) -> None:
    """Build an eager layer as its first call did, around the variables that the checkpoint has made."""
    unused = list(weights)

    def supply(make: Any, **kwargs: Any) -> Any:
        name = (kwargs.get("name") or "Variable").rpartition("/")[2]
        for at, weight in enumerate(unused):
            if weight.name.removesuffix(":0").rpartition("/")[2] == name:
                weight._constraint = kwargs.get("constraint")
                return unused.pop(at)
        return make(**kwargs)

    if not layer.built:
        stream, streams = random.getstate(), eager_draws.read()["eager"]
        with tf.variable_creator_scope(supply):
            layer.build(tf.TensorShape(shape))
        layer.built, layer._build_input_shape = True, tf.TensorShape(shape)
        random.setstate(stream)
        eager_draws.write("eager", streams)
    if list(map(id, _own_weights(layer))) != list(map(id, weights)):
        raise CannotRestore


class KerasOptimizer(Kind):
    def read(self, obj: Any) -> Fields:
        if not tf.executing_eagerly():
            return {f"hyper {name}": value for name, value in obj._hyper.items() if not _is_first_use(value)}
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


class TfOptimizer(Kind):
    """One of `tf.train`'s."""

    def read(self, obj: Any) -> Fields:
        if not tf.executing_eagerly():
            return {}
        slots = [(key, name, slot) for name, keyed in obj._slots.items() for key, slot in keyed.items()]
        # A learning rate may also be a variable or a function.
        rates = {name: value for name, value in vars(obj).items() if name in ("_lr", "_learning_rate")}
        return (
            _rates(obj)
            | rates
            | {
                "slots": tuple((_by_key.get(key), name, slot) for key, name, slot in slots),
                "others": tuple(obj._non_slot_dict.items()),
            }
        )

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


class EagerVariable(Kind):
    """In a graph, the same class is only a handle."""

    compared = False

    def read(self, obj: Any) -> Fields:
        return {} if obj._in_graph_mode else {"": _as_bytes(obj)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj.assign(tf.io.parse_tensor(value, obj.dtype))

    def blueprint(self, obj: Any) -> list | None:
        if obj._in_graph_mode or not obj.shape.is_fully_defined():
            return None
        return [obj.shape.as_list(), obj.dtype.name, obj.name.removesuffix(":0"), obj.trainable]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        shape, dtype, name, trainable = blueprint
        return tf.Variable(tf.zeros(shape, dtype), trainable, name=name)


class EagerTensor(Kind):
    made_from = ""

    def read(self, obj: Any) -> Fields:
        return {"": _as_bytes(obj)} if obj.dtype.is_numpy_compatible else {}

    def blueprint(self, obj: Any) -> list | None:
        return [obj.dtype.name] if obj.dtype.is_numpy_compatible else None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        dtype, data = blueprint
        return tf.io.parse_tensor(data, tf.as_dtype(dtype))


def _as_bytes(tensor: Any) -> bytes:
    return tf.io.serialize_tensor(tensor).numpy()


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
