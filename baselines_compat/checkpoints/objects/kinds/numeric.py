"""Arrays, tensors, random streams and simulators."""

import json
import random
import sys
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind
from baselines_compat.checkpoints.objects.values import dtype_from, dtype_name


class Array(Kind):
    def read(self, obj: Any) -> Fields:
        return {"": tuple(obj.flat) if obj.dtype == object else obj.tobytes()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        flat = np.fromiter(value, object, len(value)) if obj.dtype == object else np.frombuffer(value, obj.dtype)
        obj[...] = flat.reshape(obj.shape)

    def blueprint(self, obj: Any) -> list:
        # The order of a sum, and so its rounding, follows the layout.
        return [obj.shape, dtype_name(obj.dtype), "F" if obj.flags.fnc else "C"]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        shape, dtype, order = blueprint
        return np.empty(shape, dtype_from(dtype), order)


class Tensor(Kind):
    def read(self, obj: Any) -> Fields:
        return {"": obj.detach().cpu().numpy().tobytes()}

    def write(self, obj: Any, name: str, value: Any) -> None:
        array = np.frombuffer(value, obj.detach().cpu().numpy().dtype).reshape(obj.shape)
        obj.data.copy_(sys.modules["torch"].tensor(array))

    def blueprint(self, obj: Any) -> list:
        return [list(obj.shape), dtype_name(obj.detach().cpu().numpy().dtype), str(obj.device), obj.requires_grad]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        shape, dtype, device, requires_grad = blueprint
        zeros = np.zeros(shape, dtype_from(dtype))
        tensor = sys.modules["torch"].tensor(zeros, device=device)
        return tensor.as_subclass(cls).requires_grad_(requires_grad)


class Stream(Kind):
    """A random stream of Python's, numpy's or torch's."""

    compared = False
    always_saved = True

    def read(self, obj: Any) -> Fields:
        state: Any
        if isinstance(obj, np.random.Generator):
            state = obj.bit_generator.state
        elif isinstance(obj, np.random.RandomState):
            state = obj.get_state(legacy=False)
        else:
            state = obj.getstate() if isinstance(obj, random.Random) else obj.get_state()
        return {"": json.dumps(state, default=lambda array: array.tolist())}

    def write(self, obj: Any, name: str, value: Any) -> None:
        state = json.loads(value)
        if isinstance(obj, np.random.Generator):
            obj.bit_generator.state = state
        elif isinstance(obj, random.Random):
            obj.setstate((state[0], tuple(state[1]), state[2]))
        else:
            obj.set_state(state if isinstance(obj, np.random.RandomState) else obj.get_state().new_tensor(state))

    def blueprint(self, obj: Any) -> list | None:
        if isinstance(obj, np.random.Generator | np.random.RandomState):
            return [type(obj._bit_generator).__name__]  # type: ignore[union-attr]
        return [] if isinstance(obj, random.Random) else None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        engines = {engine.__name__: engine for engine in np.random.BitGenerator.__subclasses__()}
        return cls(*(engines[name]() for name in blueprint))  # type: ignore[abstract]
