"""New arrays and tensors, saved by the group and made again. What shared memory shares it again."""

import ctypes
import itertools
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.checkpoints.objects.chunks import CHUNK_BYTES
from baselines_compat.checkpoints.objects.memory.addresses import (
    Seen,
    Table,
    boxed,
    chosen,
    grouped,
    numbers,
    numbers_in,
)
from baselines_compat.checkpoints.objects.memory.blobs import Blobs
from baselines_compat.checkpoints.objects.memory.libraries import BY_NAME, HOST, Layout, Library, bytes_at
from baselines_compat.checkpoints.objects.memory.old import Block, OldMemory, SavedBlock

_STREAMED_BYTES = 2**20  # Smaller blocks are copied, to be stored side by side.
_HIDDEN = 0  # The address of an array that stands for a block which the script sees only through views.


class ArrayWriter:
    def __init__(self, old: OldMemory, blobs: Blobs) -> None:
        self._old, self._blobs = old, blobs
        # A storage that has been resized is as good as new.
        self._old_addresses = {address for address, block in old.by_address.items() if block.has_its_size}
        self._seen = Seen()
        self._seen.add(numbers(self._old_addresses))
        self._used: dict[int, bool] = {}  # The old blocks in use, and whether each has new views.
        self._wholes: list[Any] = []
        self._views: list[Any] = []

    def use_old(self, library: Library, block: Any) -> None:
        if (address := library.address(block)) in self._old_addresses:
            self._used.setdefault(address, False)

    def add(self, library: Library, layout: Layout, arrays: Sequence[Any]) -> None:
        """They all have this layout. The first to be met on a block brings its content."""
        blocks = library.blocks(arrays)
        addresses, sizes = numbers(map(library.address, blocks)), library.sizes(blocks)
        self._used |= dict.fromkeys(self._old_addresses.intersection(addresses.tolist()), True)
        is_first = self._seen.add(addresses)
        is_whole = is_first & library.are_whole(arrays, sizes)
        ids = numbers(map(id, arrays))
        if is_whole.any():
            self._add_blocks(library, layout, chosen(blocks, is_whole), ids[is_whole])
        is_hidden = is_first & ~is_whole
        for size, group in grouped(chosen(blocks, is_hidden), sizes[is_hidden].tolist()).items():
            self._add_blocks(library, library.flat_layout(size, layout.device), group, np.full(len(group), _HIDDEN))
        if views := chosen(arrays, ~is_whole):
            columns = ids[~is_whole], addresses[~is_whole], library.positions(views)
            self._views.append(self._blobs.put_page([layout, *map(np.ndarray.tobytes, columns)]))

    def _add_blocks(self, library: Library, layout: Layout, blocks: Sequence[Any], ids: np.ndarray) -> None:
        size, starts = int(library.sizes(blocks[:1])[0]), library.starts(blocks)
        count = 1 if size >= _STREAMED_BYTES else CHUNK_BYTES // max(size, 1)
        contents = []
        for at in range(0, len(blocks), count):
            if count == 1:
                flat = library.flat(blocks[at])
            elif layout.device == HOST:
                flat = b"".join(map(ctypes.string_at, starts[at : at + count].tolist(), itertools.repeat(size)))
            else:
                flat = sys.modules["torch"].cat(list(map(library.flat, blocks[at : at + count])))
            contents.append((min(count, len(blocks) - at), self._blobs.put(flat)))
        columns = ids, numbers(map(library.address, blocks)), starts
        self._wholes.append(self._blobs.put_page([layout, size, contents, *map(np.ndarray.tobytes, columns)]))

    def finish(self) -> dict[str, Any]:
        old = [self._old.save(address, has_new_views, self._blobs) for address, has_new_views in self._used.items()]
        return {"old": old, "wholes": self._wholes, "views": self._views}


def old_blocks(content: dict[str, Any]) -> list[SavedBlock]:
    return list(map(SavedBlock._make, content["old"]))


class _Wholes(NamedTuple):
    """Arrays of one layout, each of which spans a block. All numbers are those of the process that saved them."""

    layout: Layout
    size: int
    arrays: np.ndarray
    ids: np.ndarray
    addresses: np.ndarray
    starts: np.ndarray
    is_old: bool = False


def restore(content: dict[str, Any], old: OldMemory, blobs: Blobs, objects: Table) -> None:
    """Fill the old blocks, and add the new arrays and tensors to `objects`."""
    groups = [_old_whole(*pair) for pair in old.restore(old_blocks(content), blobs)]
    groups += [_read_wholes(blobs.get_page(page), blobs) for page in content["wholes"]]
    _join_nested([group for group in groups if group.layout.device == HOST and group.size])
    wholes = np.concatenate([boxed(()), *(group.arrays for group in groups)])
    starts = np.concatenate([numbers(()), *(group.starts for group in groups)])
    addresses = np.concatenate([numbers(()), *(group.addresses for group in groups)])
    for group in groups:
        if group.ids[0] != _HIDDEN:
            objects.add(group.ids, group.arrays)
    order = np.argsort(addresses)
    addresses = addresses[order]
    for layout, *parts in map(blobs.get_page, content["views"]):
        ids, blocks, positions = map(numbers_in, parts)
        # The views of an old block that does not fit are left out.
        places = np.searchsorted(addresses, blocks)
        is_there = np.searchsorted(addresses, blocks, "right") > places
        layout, own = Layout(*layout), order[places[is_there]]
        objects.add(ids[is_there], BY_NAME[layout.library].views(layout, wholes[own], starts[own], positions[is_there]))


def _old_whole(saved: SavedBlock, found: Block) -> _Wholes:
    library = found.library
    layout, arrays = library.flat_layout(found.size, library.device(found.block)), boxed([library.whole(found.block)])
    ids, addresses, starts = numbers([_HIDDEN]), numbers([saved.address]), numbers([saved.start])
    return _Wholes(layout, found.size, arrays, ids, addresses, starts, is_old=True)


def _read_wholes(page: list[Any], blobs: Blobs) -> _Wholes:
    fields, size, contents, ids, addresses, starts = page
    layout, arrays = Layout(*fields), []
    library = BY_NAME[layout.library]
    for count, blob in contents:
        stack = library.empty(layout) if count == 1 else library.empty(layout, count)
        blobs.read_into(blob, library.flat(library.block(stack)))
        arrays += [stack] if count == 1 else library.unstack(stack)
    return _Wholes(layout, size, boxed(arrays), numbers_in(ids), numbers_in(addresses), numbers_in(starts))


def _join_nested(groups: list[_Wholes]) -> None:
    """A block may have lain within another, as after `torch.from_numpy`. It becomes a view of the outermost one."""
    if not groups:
        return
    firsts = np.cumsum([0, *(len(group.starts) for group in groups)])
    starts = np.concatenate([group.starts for group in groups])
    ends = np.concatenate([group.starts + group.size for group in groups])
    order = np.lexsort((-ends, starts))  # Of equal ones, the old come first.
    ends = ends[order]
    is_inner = np.concatenate([[False], ends[1:] <= np.maximum.accumulate(ends)[:-1]])
    outermost = np.maximum.accumulate(np.where(is_inner, 0, np.arange(len(order))))

    def located(indices: np.ndarray) -> Any:
        places = np.searchsorted(firsts, indices, "right") - 1
        return zip(map(groups.__getitem__, places), (indices - firsts[places]).tolist(), strict=True)

    for (inner, at), (outer, outer_at) in zip(
        located(order[is_inner]), located(order[outermost[is_inner]]), strict=True
    ):
        if inner.is_old:
            continue
        library, outer_library = BY_NAME[inner.layout.library], BY_NAME[outer.layout.library]
        block = outer_library.block(outer.arrays[outer_at])
        start = outer_library.starts([block])[0] + inner.starts[at] - outer.starts[outer_at]
        flat, zero = library.adopt(bytes_at(int(start), inner.size, block)), numbers([0])
        (inner.arrays[at],) = library.views(inner.layout, [flat], zero, zero)
