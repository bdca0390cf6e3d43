"""What a function's code mentions, which tells what it does without running it."""

import dis
import types
from typing import Any

from baselines_compat.support.safe_pickle import Foreign


def words_of(value: Any) -> set[Any]:
    """The names, numbers and one-word strings in code, live or pickled. These stay the same from Python to Python."""
    if isinstance(value, types.CodeType):
        # Python 3.14 keeps small numbers out of the constants.
        small = [step.argval for step in dis.get_instructions(value) if step.opname == "LOAD_SMALL_INT"]
        return words_of((*value.co_names, *value.co_consts, *small))
    if isinstance(value, Foreign):
        # A code object's first two tuples are its constants and its names.
        return words_of(tuple(arg for arg in value.args if isinstance(arg, tuple))[:2])
    if isinstance(value, slice):
        return words_of((value.start, value.stop, value.step))
    if isinstance(value, tuple | frozenset):
        return {word for part in value for word in words_of(part)}
    return {value} if type(value) in (int, float) or (isinstance(value, str) and value.isidentifier()) else set()
