"""Arrays and tensors alike: each is a layout over a *block* of memory, which it may share with others."""

import gc
import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.checkpoints.objects.memory.addresses import numbers
from baselines_compat.checkpoints.objects.values import dtype_from, dtype_name

HOST = "cpu"


class Layout(NamedTuple):
    library: str
    dtype: str
    shape: Sequence[int]
    strides: Sequence[int]  # In the library's own unit.
    device: str = HOST
    is_writeable: bool = True


class _Span:
    """Memory that numpy can view. `base` is the array to which it belongs, as for numpy's own views."""

    def __init__(self, start: int, size: int, base: Any, holder: Any) -> None:
        self.__array_interface__ = {"data": (start, False), "shape": (size,), "typestr": "|u1", "version": 3}
        self.base, self._holder = base, holder


def bytes_at(start: int, size: int, holder: Any, base: Any = None) -> np.ndarray:
    """A flat, writeable view, which keeps `holder` alive."""
    return np.asarray(_Span(start, size, base, holder)) if size else np.empty(0, np.uint8)


class Numpy:
    """A block is the last array in a chain of bases."""

    name = "numpy"
    address = staticmethod(id)

    @staticmethod
    def keys(arrays: Sequence[Any]) -> list[Any]:
        """Those with the same key have the same layout."""
        return list(map(attrgetter("dtype", "shape", "strides", "flags.writeable"), arrays))

    @staticmethod
    def layout(array: Any) -> Layout | None:
        """None unless the bytes are all that there is to it."""
        if array.dtype.hasobject:
            return None
        return Layout("numpy", dtype_name(array.dtype), array.shape, array.strides, HOST, array.flags.writeable)

    @staticmethod
    def block(array: Any) -> Any:
        base = array.base
        # numpy's stride tricks put an object of their own in the chain.
        while isinstance(base, np.ndarray | _Span) or type(base).__name__ == "DummyArray":
            array, base = base if isinstance(base, np.ndarray) else array, base.base
        return array

    @classmethod
    def blocks(cls, arrays: Sequence[Any]) -> list[Any]:
        return [array if array.base is None else cls.block(array) for array in arrays]

    @classmethod
    def starts(cls, blocks: Sequence[Any]) -> np.ndarray:
        return cls.positions(blocks) + numbers(0 if block.flags.forc else _reach(block)[0] for block in blocks)

    @staticmethod
    def sizes(blocks: Sequence[Any]) -> np.ndarray:
        return numbers(block.nbytes if block.flags.forc else _reach(block)[1] - _reach(block)[0] for block in blocks)

    @staticmethod
    def device(block: Any) -> str:
        return HOST

    @staticmethod
    def is_constant(block: Any) -> bool:
        """As the memory of `bytes` is, or that of a file which is mapped for reading."""
        return not (block.flags.writeable or block.flags.owndata)

    @staticmethod
    def are_whole(arrays: Sequence[Any], sizes: np.ndarray) -> np.ndarray:
        """Which of these arrays of one layout are as `empty` gives them."""
        flags = arrays[0].flags
        return np.array([array.base is None for array in arrays]) & flags.c_contiguous & flags.writeable

    @staticmethod
    def positions(arrays: Sequence[Any]) -> np.ndarray:
        return numbers(map(attrgetter("ctypes.data"), arrays))

    @classmethod
    def flat(cls, block: Any) -> Any:
        return bytes_at(int(cls.starts([block])[0]), int(cls.sizes([block])[0]), block, base=block)

    @staticmethod
    def flat_layout(size: int, device: str) -> Layout:
        return Layout("numpy", "'|u1'", (size,), (1,))

    @staticmethod
    def empty(layout: Layout, *count: int) -> Any:
        return np.zeros((*count, *layout.shape), dtype_from(layout.dtype))

    @staticmethod
    def unstack(stack: Any) -> list[Any]:
        return [row.copy() for row in stack] if stack.ndim > 1 else [stack[i, ...].copy() for i in range(len(stack))]

    @staticmethod
    def adopt(flat: np.ndarray) -> Any:
        return flat

    @classmethod
    def whole(cls, block: Any) -> Any:
        """What `views` takes for an existing block."""
        return cls.flat(block)

    @staticmethod
    def views(layout: Layout, wholes: Iterable[Any], starts: np.ndarray, positions: np.ndarray) -> Iterator[Any]:
        dtype, shape, strides = dtype_from(layout.dtype), tuple(layout.shape), tuple(layout.strides)
        is_empty = not math.prod(shape)
        for whole, offset in zip(wholes, (positions - starts).tolist(), strict=True):
            view = np.empty(shape, dtype) if is_empty else np.ndarray(shape, dtype, whole, offset, strides)
            if not layout.is_writeable:
                view.flags.writeable = False
            yield view


def _reach(array: np.ndarray) -> tuple[int, int]:
    """Where its memory begins and ends, counted from its first element."""
    steps = [(length - 1) * stride for length, stride in zip(array.shape, array.strides, strict=True)]
    return sum(step for step in steps if step < 0), sum(step for step in steps if step > 0) + array.itemsize


class Torch:
    """A block is a storage. Each method does what `Numpy`'s does."""

    name = "torch"
    address = staticmethod(attrgetter("_cdata"))

    @classmethod
    def keys(cls, tensors: Sequence[Any]) -> list[Any]:
        # Asking each for its `__dict__` would give it one.
        have_attributes = dict in map(type, gc.get_referents(*tensors))
        return [
            (tensor.dtype, tensor.shape, tensor.stride(), tensor.device)
            if cls._is_bare(tensor) and not (have_attributes and vars(tensor))
            else None
            for tensor in tensors
        ]

    @staticmethod
    def is_dense(tensor: Any) -> bool:
        is_strided = tensor.layout is sys.modules["torch"].strided
        return is_strided and not (tensor.is_quantized or tensor.is_nested or tensor.is_meta)

    @classmethod
    def _is_bare(cls, tensor: Any) -> bool:
        has_gradient = tensor.requires_grad or tensor.grad is not None
        return not has_gradient and cls.is_dense(tensor) and not (tensor.is_conj() or tensor.is_neg())

    @classmethod
    def layout(cls, tensor: Any) -> Layout | None:
        if cls.keys([tensor]) == [None]:
            return None
        dtype = str(tensor.dtype).removeprefix("torch.")
        return Layout("torch", dtype, tuple(tensor.shape), tensor.stride(), str(tensor.device))

    @staticmethod
    def block(tensor: Any) -> Any:
        return tensor.untyped_storage()

    @staticmethod
    def blocks(tensors: Sequence[Any]) -> list[Any]:
        return [tensor.untyped_storage() for tensor in tensors]

    @staticmethod
    def starts(blocks: Sequence[Any]) -> np.ndarray:
        return numbers(block.data_ptr() for block in blocks)

    @staticmethod
    def sizes(blocks: Sequence[Any]) -> np.ndarray:
        return numbers(block.nbytes() for block in blocks)

    @staticmethod
    def device(block: Any) -> str:
        return str(block.device)

    @staticmethod
    def is_constant(block: Any) -> bool:
        return False

    @staticmethod
    def are_whole(tensors: Sequence[Any], sizes: np.ndarray) -> np.ndarray:
        first = tensors[0]
        usual = tuple(math.prod(first.shape[axis + 1 :]) for axis in range(first.ndim))
        return (sizes == first.nbytes) & (first.stride() == usual)

    @staticmethod
    def positions(tensors: Sequence[Any]) -> np.ndarray:
        return numbers(tensor.storage_offset() for tensor in tensors)

    @classmethod
    def flat(cls, block: Any) -> Any:
        """Writing to it counts as no change for autograd. Unlike `numpy()`, it leaves the storage resizable."""
        return bytes_at(block.data_ptr(), block.nbytes(), block) if cls.device(block) == HOST else cls.whole(block)

    @staticmethod
    def flat_layout(size: int, device: str) -> Layout:
        return Layout("torch", "uint8", (size,), (1,), device)

    @staticmethod
    def empty(layout: Layout, *count: int) -> Any:
        torch = sys.modules["torch"]
        return torch.empty((*count, *layout.shape), dtype=vars(torch)[layout.dtype], device=layout.device)

    @staticmethod
    def unstack(stack: Any) -> list[Any]:
        return list(sys.modules["torch"].unbind_copy(stack))

    @staticmethod
    def adopt(flat: np.ndarray) -> Any:
        return sys.modules["torch"].from_numpy(flat)

    @classmethod
    def whole(cls, block: Any) -> Any:
        return cls.empty(cls.flat_layout(0, cls.device(block))).set_(block)

    @classmethod
    def views(cls, layout: Layout, wholes: Iterable[Any], starts: np.ndarray, positions: np.ndarray) -> Iterator[Any]:
        like, shape, strides = cls.empty(layout, 0), tuple(layout.shape), tuple(layout.strides)
        for whole, offset in zip(wholes, positions.tolist(), strict=True):
            yield like.new_empty(0).set_(whole.untyped_storage(), offset, shape, strides)


Library = type[Numpy] | type[Torch]
BY_NAME: dict[str, Library] = {"numpy": Numpy, "torch": Torch}


def library_of_class(cls: type) -> Library | None:
    """None for a subclass."""
    return Numpy if cls is np.ndarray else Torch if cls is getattr(sys.modules.get("torch"), "Tensor", None) else None


def is_bare(obj: Any) -> bool:
    """Whether this is an array or a tensor with no more to it than its layout and its memory."""
    if (library := library_of_class(type(obj))) is Numpy:
        return not obj.dtype.hasobject
    return library is Torch and Torch.keys([obj]) != [None]
