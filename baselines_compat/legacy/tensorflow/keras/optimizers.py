"""Keras 2.2's optimisers: its signatures, defaults and clipping, on `tf.keras`'s updates."""

import abc
import sys
from collections.abc import Callable
from typing import Any

from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow import keras_names as names
from baselines_compat.legacy.tensorflow.patching import around
from baselines_compat.support.errors import UserError
from baselines_compat.support.user_code import package_of

tf = api.load()
stock = tf.keras.optimizers

from tf_keras.src.engine import training_v1  # noqa: E402
from tf_keras.src.optimizers import optimizer_v1  # noqa: E402

# In `tf.keras`, these names stand for optimisers with other defaults.
_AMBIGUOUS = ("adagrad", "adadelta", "adamax", "nadam")


def legacy_get_updates_support(get_updates: Callable[..., list]) -> Callable[..., list]:
    """Until Keras 2.0.6, the arguments were the variables, their constraints and the loss."""

    def get(optimizer: Any, *args: Any, **keywords: Any) -> list:
        if len(args) == 3:
            if args[1]:
                raise UserError("get_updates takes no constraints. Give each to its layer, as kernel_constraint.")
            args = args[2], args[0]
        return get_updates(optimizer, *args, **keywords)

    return get


class _Base(abc.ABCMeta):
    def __new__(cls, name: str, bases: tuple, members: dict[str, Any]) -> Any:
        if "_resource_apply_dense" in members:  # It is written for Keras 2.4, which had `tf.keras`'s base.
            return abc.ABCMeta(name, tuple(stock.Optimizer if base is Optimizer else base for base in bases), members)
        return super().__new__(cls, name, bases, members)


class Optimizer(optimizer_v1.Optimizer, metaclass=_Base):
    """The base of a script's own optimisers."""

    def get_gradients(self, loss: Any, params: list) -> list:
        gradients = optimizer_v1.Optimizer().get_gradients(loss, params)
        if getattr(self, "clipnorm", 0) > 0:
            gradients, _ = tf.clip_by_global_norm(gradients, self.clipnorm)
        if getattr(self, "clipvalue", 0) > 0:
            gradients = [tf.clip_by_value(gradient, -self.clipvalue, self.clipvalue) for gradient in gradients]
        return gradients


Optimizer.register(stock.Optimizer)


def _variant(base: Any, defaults: dict[str, Any], **added: Any) -> type:
    """`defaults` has the old signature, and `added` what it could not set."""

    def build(optimizer: Any, *args: Any, **keywords: Any) -> None:
        if len(args) > len(defaults):
            raise TypeError(f"{base.__name__} takes at most these by position: {', '.join(defaults)}.")
        settings = added | defaults | dict(zip(defaults, args, strict=False))
        settings |= {"learning_rate" if name == "lr" else name: value for name, value in keywords.items()}
        if "epsilon" in settings and settings["epsilon"] is None:
            settings["epsilon"] = tf.keras.backend.epsilon()
        settings.setdefault("global_clipnorm", settings.pop("clipnorm", None) or None)
        base.__init__(optimizer, **settings | {"clipvalue": settings.get("clipvalue") or None})

    def clip_norm_first(optimizer: Any, pairs: list) -> list:
        return base._transform_gradients(optimizer, optimizer._global_clipnorm_fn(pairs))

    updates = legacy_get_updates_support(base.get_updates)

    def get_updates(optimizer: Any, *args: Any, **keywords: Any) -> list:
        # Each of a script's calls had moments of its own. Keras itself may call again for the same training.
        if package_of(sys._getframe(1).f_globals.get("__name__")) != "tf_keras":
            optimizer._slots.clear()
        return updates(optimizer, *args, **keywords)

    members = {"__init__": build, "_transform_gradients": clip_norm_first, "get_updates": get_updates}
    return type(base)(base.__name__, (base,), members | {"__module__": __name__})


_BETAS = {"beta_1": 0.9, "beta_2": 0.999, "epsilon": None}
_LAST = {"epsilon": None, "decay": 0.0}
SGD = sgd = _variant(stock.SGD, {"learning_rate": 0.01, "momentum": 0.0, "decay": 0.0, "nesterov": False})
RMSprop = rmsprop = _variant(stock.RMSprop, {"learning_rate": 0.001, "rho": 0.9, **_LAST})
Adagrad = adagrad = _variant(stock.Adagrad, {"learning_rate": 0.01, **_LAST}, initial_accumulator_value=0.0)
Adadelta = adadelta = _variant(stock.Adadelta, {"learning_rate": 1.0, "rho": 0.95, **_LAST})
Adam = adam = _variant(stock.Adam, {"learning_rate": 0.001, **_BETAS, "decay": 0.0, "amsgrad": False})
Adamax = adamax = _variant(stock.Adamax, {"learning_rate": 0.002, **_BETAS, "decay": 0.0})
Nadam = nadam = _variant(stock.Nadam, {"learning_rate": 0.002, **_BETAS, "schedule_decay": 0.004})
_BY_NAME = {cls.__name__.lower(): cls for cls in (SGD, RMSprop, Adagrad, Adadelta, Adam, Adamax, Nadam)}


def deserialize(config: dict[str, Any], custom_objects: dict[str, Any] | None = None) -> Any:
    name = config["class_name"]
    if name.lower() in _BY_NAME and name not in (custom_objects or {}):
        return _BY_NAME[name.lower()](**config["config"])
    return stock.deserialize(config, custom_objects)


def get(identifier: Any) -> Any:
    if isinstance(identifier, str):
        identifier = {"class_name": identifier, "config": {}}
    return deserialize(identifier) if isinstance(identifier, dict) else stock.get(identifier)


@around(training_v1.Model, "_set_optimizer")
def _set_by_name(original: Any, model: Any, optimizer: Any) -> None:
    if isinstance(optimizer, str) and names.model_sources == {"keras"}:
        optimizer = get(optimizer)
    elif isinstance(optimizer, str) and optimizer.lower() in _AMBIGUOUS and "keras" in names.model_sources:
        raise UserError(
            f"The optimiser {optimizer!r} has other defaults in keras than in tf.keras, and this script uses the "
            "models of both. Pass an optimiser object of either."
        )
    original(model, optimizer)
