"""A resumed `for` loop skips the items that it has had. That is right only if giving them does nothing else."""

import collections
import gc
import itertools
import types
from collections.abc import Iterator
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.classes import derives_from

_COLLECTIONS = (range, list, tuple, str, bytes, dict, collections.deque, np.ndarray)
_MAPPINGS: list[dict] = [{}, collections.OrderedDict()]
_VIEWS = tuple(type(view) for pairs in _MAPPINGS for view in (pairs.keys(), pairs.values(), pairs.items()))
_SELF_CONTAINED = (itertools.count, itertools.repeat, itertools.product, itertools.permutations, itertools.combinations)
_ADAPTERS = (enumerate, zip, reversed, itertools.islice, itertools.cycle, itertools.chain)
_SAMPLES: list[Any] = [range(1), range(2**64), [], (), "a", {}, {}.values(), {}.items(), collections.deque()]
_ITERATORS = {type(order(sample)) for sample in _SAMPLES for order in (iter, reversed)} | {type(iter(np.zeros(1)))}
_TQDM = "tqdm.std:tqdm"


def is_repeatable(iterable: Any) -> bool:
    """A generator is not, nor a file or a data loader."""
    cls = type(iterable)
    if cls in _ADAPTERS:
        return all(map(is_repeatable, _sources(iterable)))
    if derives_from(cls, _TQDM):
        return is_repeatable(iterable.iterable)
    if cls is types.GeneratorType:
        bar = iterable.gi_frame and iterable.gi_frame.f_locals.get("self")
        return derives_from(type(bar), _TQDM) and is_repeatable(bar)
    is_collection = issubclass(cls, _COLLECTIONS) and isinstance(cls.__iter__, types.WrapperDescriptorType)
    return is_collection or cls in _ITERATORS or cls in _VIEWS + _SELF_CONTAINED or derives_from(cls, "torch:Tensor")


def _sources(adapter: Any) -> list[Any]:
    """What an adapter draws from, which it shows only to the garbage collector."""
    held = gc.get_referents(adapter)
    if type(adapter) is itertools.chain:
        held = [part for source in held for part in gc.get_referents(source)] if len(held) == 1 else [iter(int, 0)]
    parts = [part for one in held for part in (one if type(one) is tuple else [one])]
    return [part for part in parts if hasattr(type(part), "__iter__") and not isinstance(part, type)]


def without_numbers(iterator: Iterator) -> tuple[Iterator, int | None]:
    """What an `enumerate` draws from, and its next number. Any other iterator comes back as it is."""
    return iterator.__reduce__()[1] if type(iterator) is enumerate else (iterator, None)  # type: ignore[return-value]


def summary(iterable: Any) -> str:
    """What must be the same at each start of the script."""
    if derives_from(type(iterable), _TQDM):
        return summary(iterable.iterable)
    return repr(iterable) if type(iterable) in (range, itertools.count) else f"a {type(iterable).__name__}"
