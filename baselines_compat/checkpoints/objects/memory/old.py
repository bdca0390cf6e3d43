"""The blocks of memory that were there at the start. They are restored in place, under all their views at once."""

import hashlib
from typing import Any, NamedTuple

from baselines_compat.checkpoints.objects.memory.blobs import SMALL_BYTES, Blob, Blobs, on_host
from baselines_compat.checkpoints.objects.memory.libraries import Library


class Block(NamedTuple):
    key: str  # That of the first array or tensor that was met on it.
    library: Library
    block: Any
    size: int
    digest: bytes | None  # None for a large one, which is always saved.

    @property
    def has_its_size(self) -> bool:
        return self.library.sizes([self.block])[0] == self.size


class SavedBlock(NamedTuple):
    key: str
    address: int
    start: int
    size: int
    content: Blob | None  # None if it is as it was.
    has_new_views: bool


def _digest(library: Library, block: Any) -> bytes:
    return hashlib.sha1(on_host(library.flat(block)).data, usedforsecurity=False).digest()


class OldMemory:
    def __init__(self, hashes_all: bool) -> None:
        self.by_address: dict[int, Block] = {}
        self._by_key: dict[str, Block] = {}
        self._hashes_all = hashes_all
        self._changed: set[str] = set()  # These stay listed, as their next start may have other values.

    def note(self, key: str, library: Library, block: Any) -> None:
        address = library.address(block)
        if address not in self.by_address:
            size = int(library.sizes([block])[0])
            is_hashed = (self._hashes_all or size <= SMALL_BYTES) and not library.is_constant(block)
            self.by_address[address] = Block(key, library, block, size, _digest(library, block) if is_hashed else None)
        self._by_key[key] = self.by_address[address]

    def save(self, address: int, has_new_views: bool, blobs: Blobs) -> SavedBlock:
        key, library, block, size, digest = self.by_address[address]
        is_same = library.is_constant(block) or (
            key not in self._changed and digest and digest == _digest(library, block)
        )
        if not is_same:
            self._changed.add(key)
        content = None if is_same else blobs.put(library.flat(block))
        return SavedBlock(key, address, int(library.starts([block])[0]), size, content, has_new_views)

    def changed_keys(self) -> set[str]:
        """Those of the arrays and tensors on the blocks that have changed."""
        return {key for key, block in self._by_key.items() if block.key in self._changed}

    def _counterpart(self, saved: SavedBlock) -> Block | None:
        found = self._by_key.get(saved.key)
        return found if found and found.size == saved.size and found.has_its_size else None

    def misfits(self, blocks: list[SavedBlock]) -> list[str]:
        """The keys of the blocks that a checkpoint needs, and that this start has made otherwise."""
        needed = [saved for saved in blocks if saved.content or saved.has_new_views]
        return [saved.key for saved in needed if self._counterpart(saved) is None]

    def restore(self, blocks: list[SavedBlock], blobs: Blobs) -> list[tuple[SavedBlock, Block]]:
        """Returns those that fit, each with its counterpart."""
        pairs = [(saved, found) for saved in blocks if (found := self._counterpart(saved))]
        for saved, found in pairs:
            if saved.content and not found.library.is_constant(found.block):
                blobs.read_into(saved.content, found.library.flat(found.block))
                self._changed.add(found.key)
        return pairs
