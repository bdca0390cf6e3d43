"""Methods that the old libraries called and nothing here does. A script that replaces one is refused by name."""

import types
from collections.abc import Iterator

from baselines_compat.support.errors import UserError
from baselines_compat.support.user_code import is_ours


def _names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names_in(constant)


def refuse_uncalled(obj: object, names: str, advice: str) -> None:
    """None of our methods calls these `names`. One is let through if another of the script's methods uses it."""
    own_classes = [cls for cls in type(obj).__mro__ if not is_ours(cls.__module__)]
    members = [member for owner in (obj, *own_classes) for member in vars(owner).items()]
    uncalled = {name for name, _ in members}.intersection(names.split())
    for name, member in members if uncalled else ():
        if isinstance(member, types.FunctionType) and not is_ours(member.__module__):
            uncalled -= set(_names_in(member.__code__)) - {name}
    if uncalled:
        listed = " and ".join(f"{type(obj).__name__}.{name}" for name in sorted(uncalled))
        raise UserError(f"{listed} would never be called here. {advice}")
