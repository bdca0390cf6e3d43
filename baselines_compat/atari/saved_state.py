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
from typing import Any

import numpy as np

_HEADER = struct.Struct("<24si")
_CARTRIDGE = re.compile(rb"[0-9a-f]{32}")
_STREAM = re.compile(rb"(?s)(..)\0\0(?:\d+ ){8}")
_WORDS = 624  # A stream is a Mersenne Twister. Its text has these, and then the position among them.
_FALSE = struct.pack("<I", 0xBAD1BAD2)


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


def stream_text(stream: np.random.RandomState) -> bytes:
    state: Any = stream.get_state(legacy=False)
    return " ".join(map(str, [*state["state"]["key"].tolist(), state["state"]["pos"]])).encode()


def advanced(text: bytes, draws: int) -> bytes:
    """A stream's text after it has given so many numbers."""
    words, _, position = text.rpartition(b" ")
    if int(position) + draws <= _WORDS:
        return b"%s %d" % (words, int(position) + draws)
    stream = np.random.RandomState(0)
    stream.set_state(("MT19937", np.array(words.split(), np.uint32), int(position), 0, 0.0))
    stream.bytes(4 * draws)
    return stream_text(stream)


def draws_between(earlier: bytes, later: bytes) -> int:
    """For two texts of one stream, which has given fewer than 624 numbers between them."""
    return (int(later.rpartition(b" ")[2]) - int(earlier.rpartition(b" ")[2])) % _WORDS


def env_stream(state: bytes) -> bytes:
    """The text of the stream that makes actions stick. Only a full state has it, after the console's."""
    return state[_streams(state)[1]][4:]


def has_streams_of(state: bytes, seed: int | None) -> bool:
    """Whether the full state of a game that has just been loaded with this seed is laid out as this module assumes."""
    texts = [state[stream][4:] for stream in _streams(state)]
    is_whole = len(state) == _HEADER.size + _HEADER.unpack_from(state)[1] + 8
    if not is_whole or [len(text.split()) for text in texts] != [_WORDS + 1] * 2:
        return False
    if seed is None:
        return True
    fresh = stream_text(np.random.RandomState(seed))
    return texts[1] == advanced(fresh, draws_between(fresh, texts[1]))


def _replaced(state: bytes, parts: list[tuple[slice, bytes]]) -> bytes:
    edited = bytearray(state)
    for place, part in reversed(parts):
        edited[place] = part
    struct.pack_into("<i", edited, _HEADER.size - 4, _HEADER.unpack_from(state)[1] + len(edited) - len(state))
    return bytes(edited)


def with_streams(state: bytes, env: bytes, console: bytes | None = None) -> bytes:
    texts = zip(_streams(state), (console, env), strict=True)
    return _replaced(state, [(place, struct.pack("<i", len(text)) + text) for place, text in texts if text])


def with_chopper_command_going_on(state: bytes) -> bytes:
    """A state without the env's stream ends in the game's flag for its end, the lives, and three more integers."""
    return state[:-20] + _FALSE + state[-16:]


def carry_over(old: bytes, new: bytes) -> bytes:
    """`new` with the random streams and frame counts of `old`. In most games, nothing else outlasts a reset."""
    sources, targets = _streams(old), _streams(new)
    if _cartridge(old) != _cartridge(new) or len(sources) != len(targets) or any(s.stop > len(old) for s in sources):
        return new
    state = _replaced(new, [(target, old[source]) for source, target in zip(sources, targets, strict=True)])
    return old[: _HEADER.size - 4] + state[_HEADER.size - 4 :]
