"""The variables that a running function may still read. The others, such as the last turn's loss, need no saving."""

import dis
import functools
from collections.abc import Iterator
from types import CodeType
from typing import NamedTuple

_ENDS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE")
_ALWAYS_JUMP = ("JUMP_FORWARD", "JUMP_ABSOLUTE", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
_JUMPS = frozenset(dis.hasjrel + dis.hasjabs)
_READ_BY_TEXT = frozenset(("locals", "globals", "eval", "exec"))


class Variable(NamedTuple):
    name: str
    is_global: bool  # At the top of a module, all are.


class _Step(NamedTuple):
    reads: frozenset[Variable]
    writes: frozenset[Variable]
    following: list[int]
    handlers: list[int]


def _accesses(instruction: dis.Instruction) -> Iterator[tuple[str, Variable]]:
    """Each is a LOAD, a STORE or a DELETE. From Python 3.13, one instruction may make two."""
    words = instruction.opname.split("_")
    if isinstance(instruction.argval, CodeType):
        # A nested function may run at any later time.
        for inner in dis.get_instructions(instruction.argval):
            yield from (("LOAD", variable) for _, variable in _accesses(inner) if variable.is_global)
    elif {"FAST", "NAME", "GLOBAL"}.intersection(words) and "IMPORT" not in words and "CLEAR" not in words:
        names = instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)
        verbs = [word for word in words if word in ("LOAD", "STORE", "DELETE")]
        for verb, name in zip(verbs, names, strict=True):
            # Any other function may read what this one assigns to a global variable.
            yield "LOAD" if "GLOBAL" in words else verb, Variable(name, "FAST" not in words)


@functools.cache
def _steps(code: CodeType) -> dict[int, _Step]:
    bytecode = dis.Bytecode(code)
    instructions = list(bytecode)
    guards = [(entry.start, entry.end, entry.target) for entry in getattr(bytecode, "exception_entries", ())]
    # Python 3.10 has no such table.
    guards += [(one.offset, one.argval, one.argval) for one in instructions if one.opname.startswith("SETUP_")]
    steps = {}
    for instruction, after in zip(instructions, [*instructions[1:], None], strict=True):
        accesses = list(_accesses(instruction))
        following = [instruction.argval] if instruction.opcode in _JUMPS else []
        if after and instruction.opname not in _ENDS + _ALWAYS_JUMP:
            following.append(after.offset)
        steps[instruction.offset] = _Step(
            reads=frozenset(variable for verb, variable in accesses if verb != "STORE"),
            writes=frozenset(variable for verb, variable in accesses if verb == "STORE"),
            following=following,
            handlers=[handler for start, end, handler in guards if end and start <= instruction.offset < end],
        )
    return steps


@functools.cache
def _live_before(code: CodeType) -> dict[int, frozenset[Variable]]:
    """The usual backward analysis, repeated until nothing changes."""
    steps = _steps(code)
    live: dict[int, frozenset[Variable]] = dict.fromkeys(steps, frozenset())
    has_changed = True
    while has_changed:
        has_changed = False
        for offset, step in reversed(steps.items()):
            later = frozenset[Variable]().union(*(live[following] for following in step.following))
            found = step.reads.union(later - step.writes, *(live[handler] for handler in step.handlers))
            has_changed |= found != live[offset]
            live[offset] = found
    return live


def live_variables(code: CodeType, offset: int) -> frozenset[Variable] | None:
    """Those that may be read from this instruction on, before they are assigned. None means all."""
    before = _live_before(code)
    # A frame that is in a call may point into the instruction's inline cache.
    live = before[max(start for start in before if start <= offset)]
    if any(Variable(name, True) in live for name in _READ_BY_TEXT):
        return None
    return live.union(Variable(name, False) for name in code.co_cellvars + code.co_freevars)
