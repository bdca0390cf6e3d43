"""Arrays and tensors."""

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
