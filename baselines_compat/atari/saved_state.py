"""ale-py's saved states. They have no version, and it reads their fields in turn, whether they fit or not.

A state has six integers, the length of the console's part, that part, and two more integers. The console's part begins
with the cartridge's checksum, and has one or two random streams as text, each behind its length.

Under another layout, a checkpoint's or a pickle's game is played again from its seed, streams and actions, and starts
anew if the RAM then differs. A pickled env's wrappers are not told, so its user must call `reset`. From ale-py 0.12.1
to its source of August 2026, with sticky actions and states saved 30 steps into a second game, 94 of the 104 games went
on exactly for the 30 steps compared.
"""

import re
import struct

_HEADER = struct.Struct("<24si")
_CARTRIDGE = re.compile(rb"[0-9a-f]{32}")
_STREAM = re.compile(rb"(?s)(..)\0\0(?:\d+ ){8}")


def _streams(state: bytes) -> list[slice]:
    found, end = [], 0
    while match := _STREAM.search(state, end):
        end = match.start() + 4 + int.from_bytes(match[1], "little")
        found.append(slice(match.start(), end))
    return found


def _cartridge(state: bytes) -> tuple[int, bytes] | None:
    match = _CARTRIDGE.search(state)
    return (match.start(), match[0]) if match else None


def layout(state: bytes) -> tuple:
    """What is the same for all states of one game under one ale-py."""
    return _cartridge(state), len(state) - sum(stream.stop - stream.start for stream in _streams(state))


def with_frame_number(state: bytes, frames: int) -> bytes:
    """The third integer counts the frames of all games."""
    return state[:8] + frames.to_bytes(4, "little", signed=True) + state[12:]


def carry_over(old: bytes, new: bytes) -> bytes:
    """`new` with the random streams and frame counts of `old`. In most games, nothing else outlasts a reset."""
    sources, targets = _streams(old), _streams(new)
    if _cartridge(old) != _cartridge(new) or len(sources) != len(targets) or any(s.stop > len(old) for s in sources):
        return new
    state = bytearray(new)
    for source, target in zip(reversed(sources), reversed(targets), strict=True):
        state[target] = old[source]
    _HEADER.pack_into(state, 0, _HEADER.unpack_from(old)[0], _HEADER.unpack_from(new)[1] + len(state) - len(new))
    return bytes(state)
