"""Arrays and tensors. Their memory is saved apart from them, as several may share it."""

import math
import sys
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.kinds import autograd
from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind
from baselines_compat.checkpoints.objects.memory.blobs import SMALL_BYTES
from baselines_compat.checkpoints.objects.memory.libraries import Library, Numpy, Torch
from baselines_compat.checkpoints.objects.values import dtype_from, dtype_name
from baselines_compat.envs.state import CannotRestore

_ATTRIBUTE = "__dict__."


class Numbers(Kind):
    """The nameless field has the bytes of a small one, to show an edit. Only format 3 restores from it."""

    library: Library

    def block(self, obj: Any) -> Any:
        """The memory that holds its numbers, if any does."""
        raise NotImplementedError

    def binding(self, obj: Any) -> Any:
        """Something that stays equal for as long as `origin` need not be saved."""

    def origin(self, obj: Any) -> Fields:
        """The fields that say where a new one has its numbers from."""
        raise NotImplementedError

    def delete(self, obj: Any, name: str) -> None:
        if name.startswith(_ATTRIBUTE):
            vars(obj).pop(name.removeprefix(_ATTRIBUTE), None)


def _attributes(obj: Any) -> Fields:
    return {_ATTRIBUTE + name: value for name, value in getattr(obj, "__dict__", {}).items()}


class Array(Numbers):
    library = Numpy
    made_from = "data"

    def read(self, obj: Any) -> Fields:
        array = np.asarray(obj)
        # A memmap's attributes are of its file.
        fields = {"shape": array.shape} | ({} if isinstance(obj, np.memmap) else _attributes(obj))
        if array.dtype.hasobject and array.dtype.names:
            return fields | {"": tuple(array[name].copy() for name in array.dtype.names)}
        if array.dtype.hasobject:
            return fields | {"": tuple(array.flat)}
        return fields | ({"": array.tobytes()} if array.nbytes <= SMALL_BYTES else {})

    def block(self, obj: Any) -> Any:
        return None if obj.dtype.hasobject else Numpy.block(obj)

    def origin(self, obj: Any) -> Fields:
        return {} if obj.dtype.hasobject else {"data": np.asarray(obj)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        array = np.asarray(obj)
        if name.startswith(_ATTRIBUTE):
            vars(obj)[name.removeprefix(_ATTRIBUTE)] = value
        elif name == "shape":
            if obj.size != math.prod(value):
                raise CannotRestore
            if obj.shape != value:
                obj.shape = value
        elif value is None or not array.flags.writeable:
            return  # A read-only view is restored through its base.
        elif isinstance(value, bytes):
            array[...] = np.frombuffer(value, array.dtype).reshape(array.shape)
        elif array.dtype.names:
            for field, column in zip(array.dtype.names, value, strict=True):
                array[field] = column
        else:
            array[...] = np.fromiter(value, object, len(value)).reshape(array.shape)

    def blueprint(self, obj: Any) -> list | None:
        if isinstance(obj, np.memmap) and obj.mode in ("r+", "w+") and Numpy.block(obj) is obj:
            return None  # A copy would no longer write to the file.
        # The order of a sum, and so its rounding, follows the layout.
        return [obj.shape, dtype_name(obj.dtype), "F" if obj.flags.fnc else "C"]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        shape, dtype, order, *data = blueprint
        array = data[0] if data else np.zeros(shape, dtype_from(dtype), order)
        return array if cls is np.ndarray else array.view(cls)


class Tensor(Numbers):
    library = Torch

    def read(self, obj: Any) -> Fields:
        with autograd.as_plain_tensors():
            fields = _attributes(obj)
            if obj.is_leaf:
                fields |= {"grad": obj.grad, "requires_grad": obj.requires_grad}
            if Torch.is_dense(obj) and obj.nbytes <= SMALL_BYTES:
                copy = obj.detach().to("cpu", copy=True, memory_format=sys.modules["torch"].contiguous_format)
                fields[""] = Torch.flat(copy.untyped_storage()).tobytes()
            return fields

    def block(self, obj: Any) -> Any:
        with autograd.as_plain_tensors():
            return obj.untyped_storage() if Torch.is_dense(obj) else None

    def binding(self, obj: Any) -> Any:
        with autograd.as_plain_tensors():
            if obj.is_sparse:
                return object()  # It is always saved.
            if not Torch.is_dense(obj):
                return obj._version
            storage = obj.untyped_storage()
            place = Torch.address(storage), storage.nbytes(), obj.storage_offset(), obj.shape, obj.stride(), obj.dtype
            # A view gets a new `grad_fn` whenever its base is updated.
            return place, (obj if obj._base is None else obj._base).grad_fn

    def origin(self, obj: Any) -> Fields:
        with autograd.as_plain_tensors():
            data = obj.detach()
            if obj.is_sparse:
                data = data._indices(), data._values(), tuple(data.shape), data.is_coalesced()
            elif Torch.is_dense(obj):
                data = data.resolve_conj().resolve_neg()
            else:
                raise ValueError("only dense tensors and sparse ones in COO format can be saved")
            if (exponent := autograd.exponent_of(obj)) is not None:
                return {"data": data, "graph": None, "graph's exponent": exponent}
            return {"data": data, "graph": autograd.describe(obj)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        torch = sys.modules["torch"]
        with autograd.as_plain_tensors():
            if name.startswith(_ATTRIBUTE):
                vars(obj)[name.removeprefix(_ATTRIBUTE)] = value
            elif name == "data":
                if obj.is_sparse:
                    value = torch.sparse_coo_tensor(*value[:3], is_coalesced=value[3], check_invariants=True)
                obj.data = value
            elif name == "graph":
                autograd.cut(obj, value)
            elif name == "graph's exponent":
                autograd.join_to_exponent(obj, value)
            elif name:
                setattr(obj, name, value)
            elif value:
                numbers = torch.frombuffer(bytearray(value), dtype=obj.dtype)
                obj.data.copy_(numbers.reshape(obj.shape))

    def blueprint(self, obj: Any) -> list:
        with autograd.as_plain_tensors():
            return [str(obj.device), obj.is_sparse]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        torch = sys.modules["torch"]
        if len(blueprint) == 2:
            device, is_sparse = blueprint
            empty = torch.empty(0, device=device)
            return torch.Tensor._make_subclass(cls, empty.to_sparse() if is_sparse else empty)
        shape, dtype, device, requires_grad = blueprint  # Format 3.
        zeros = torch.tensor(np.zeros(shape, dtype_from(dtype)), device=device)
        return torch.Tensor._make_subclass(cls, zeros, requires_grad)
