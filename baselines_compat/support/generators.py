"""Where a generator waits, and a new one that waits there too, made without running any of its code.

The new one's bytecode is the old one's after a prologue, which receives each variable and each `for` loop's iterator by
`send`, and then jumps to the `yield`. Jumps are relative from Python 3.11, so the code after the prologue is unchanged.
"""

import dis
import gc
import inspect
import sys
import types
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

START = 0  # The offset of a generator that has not begun.
_NO_LINE = 0xF8  # In the table of lines, an instruction that has none.
_SIX_BITS, _CONTINUED, _NEW_ENTRY = 63, 64, 128  # The table of exception handlers has numbers of varying length.
_originals: dict[types.CodeType, types.CodeType] = {}


class Pause(NamedTuple):
    code: types.CodeType
    offset: int  # Of its `yield`.
    variables: dict[str, Any]  # For one that other functions share, its cell.
    iterators: tuple[Iterator, ...]


def pause_of(generator: Any) -> Pause | None:
    """None if it waits with more than its loops under way, as in `with` or `except`, or if this Python is unknown."""
    if not (3, 11) <= sys.version_info[:2] <= (3, 13) or generator.gi_running:
        return None
    frame, running = generator.gi_frame, generator.gi_code
    code, shown = _originals.get(running, running), dict(frame.f_locals)
    # The garbage collector is shown the code, the variables that are bound, the stack, and the last exception or None.
    parts = gc.get_referents(generator)
    parts = parts[max(at for at, part in enumerate(parts[:7]) if part is running) + 1 :]
    shared = {*code.co_cellvars, *code.co_freevars}
    names = [name for name in _slots(code) if name in shared or name in shown]
    variables, stack = dict(zip(names, parts, strict=False)), [part for part in parts[len(names) :] if part is not None]
    is_understood = len(variables) == len(names) and all(
        type(value) is types.CellType if name in shared else value is shown[name] for name, value in variables.items()
    )
    if not is_understood or not all(isinstance(part, Iterator) for part in stack):
        return None
    offset = frame.f_lasti - (len(running.co_code) - len(code.co_code))
    if offset < _body(code):
        return Pause(code, START, variables, ())
    is_past_yield = code.co_code[offset] == dis.opmap["RESUME"]  # As from Python 3.13.
    return Pause(code, offset - 2 * is_past_yield, variables, tuple(stack))


def paused_at(pause: Pause, global_variables: dict[str, Any]) -> Any:
    code, slots = pause.code, _slots(pause.code)
    if pause.offset != START and code.co_code[pause.offset] != dis.opmap["YIELD_VALUE"]:
        raise ValueError(f"{code.co_name} has no yield at {pause.offset}")
    none = _step("LOAD_CONST", len(code.co_consts))
    receive = none + _step("YIELD_VALUE") + _step("RESUME", 1)
    prologue = code.co_code[: _body(code)]
    prologue += b"".join(receive + _step("STORE_FAST", slots.index(name)) for name in pause.variables)
    prologue += receive * len(pause.iterators)
    prologue += receive + _step("POP_TOP") if pause.offset == START else none
    prologue += _step("JUMP_FORWARD", (pause.offset or _body(code)) // 2)
    patched = code.replace(
        co_code=prologue + code.co_code,
        co_consts=(*code.co_consts, None),
        co_stacksize=code.co_stacksize + 1,
        co_linetable=bytes([_NO_LINE]) * (len(prologue) // 2) + code.co_linetable,
        co_exceptiontable=_shifted(code.co_exceptiontable, len(prologue) // 2),
        co_flags=code.co_flags & ~(inspect.CO_VARARGS | inspect.CO_VARKEYWORDS),
        co_argcount=0,
        co_posonlyargcount=0,
        co_kwonlyargcount=0,
    )
    _originals[patched] = code
    cells = tuple(types.CellType() for _ in code.co_freevars)
    generator = types.FunctionType(patched, global_variables, None, None, cells)()
    for value in (None, *pause.variables.values(), *pause.iterators):
        generator.send(value)
    return generator


def _slots(code: types.CodeType) -> Sequence[str]:
    return list(dict.fromkeys((*code.co_varnames, *code.co_cellvars, *code.co_freevars)))


def _body(code: types.CodeType) -> int:
    """The offset after the steps that make the cells and the generator."""
    return 2 * (code.co_code[::2].index(dis.opmap["RESUME"]) + 1)


def _step(name: str, argument: int = 0) -> bytes:
    *high, low = argument.to_bytes(max(1, (argument.bit_length() + 7) // 8), "big")
    return b"".join(bytes([dis.EXTENDED_ARG, byte]) for byte in high) + bytes([dis.opmap[name], low])


def _shifted(table: bytes, steps: int) -> bytes:
    """Each entry has a start, a length, a target and a depth."""
    shifted, number, count = bytearray(), 0, 0
    for byte in table:
        number = number << 6 | byte & _SIX_BITS
        if not byte & _CONTINUED:
            number += steps if count % 2 == 0 else 0
            digits = [number >> shift & _SIX_BITS | _CONTINUED for shift in range(0, number.bit_length() or 1, 6)]
            digits[0] ^= _CONTINUED
            digits[-1] |= _NEW_ENTRY if count % 4 == 0 else 0
            shifted.extend(reversed(digits))
            number, count = 0, count + 1
    return bytes(shifted)
