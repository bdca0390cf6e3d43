"""`MODULE:NAME(a=1)` and `NAME=VALUE` on a command line. Values are Python literals, and nothing is evaluated."""

import ast
import contextlib
import dataclasses
import math
import pkgutil
import re
from collections.abc import Iterator
from typing import Any

from baselines_compat.support.errors import UserError

MAX_LENGTH = 10_000
_CALL = re.compile(r"((?:[\w.]+:)?[\w.]+)\s*(\(.*\))?", re.DOTALL)
_WORD = re.compile(r"[\w./~+:@-]+")
# As text, these would pass for true, or fail far from their cause.
_MISTAKEN = re.compile(r"true|false|yes|no|on|off|none|null|[+-]?(inf|infinity|nan)", re.IGNORECASE)
_LITERALS = "a number, True, False, None, text in quotes, or a list, tuple or dict of those"


def _is_plain(value: Any) -> bool:
    """Whether JSON can hold it, and its `repr` reads back."""
    if isinstance(value, list | tuple):
        return all(map(_is_plain, value))
    if isinstance(value, dict):
        return all(isinstance(key, str | int) and _is_plain(item) for key, item in value.items())
    return math.isfinite(value) if isinstance(value, float) else value is None or isinstance(value, int | str)


def _expression(text: str) -> ast.expr | None:
    if len(text) > MAX_LENGTH:
        raise UserError(f"{text[:20]}... has more than {MAX_LENGTH:,} characters.")
    try:
        return ast.parse(text, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _literal(name: str, node: ast.expr | None) -> Any:
    with contextlib.suppress(ValueError, TypeError):
        if node is not None and _is_plain(value := ast.literal_eval(node)):
            return value
    raise UserError(f"The value of {name} must be {_LITERALS}.")


def argument(text: str) -> tuple[str, Any]:
    """The two sides of `NAME=VALUE`. A word or a path needs no quotes."""
    name, _, value = (part.strip() for part in text.partition("="))
    if not (name.isidentifier() and value):
        raise UserError(f"{text!r} is not of the form NAME=VALUE.")
    node = _expression(value)
    try:
        return name, _literal(name, node)
    except UserError:
        if not _WORD.fullmatch(value) or _MISTAKEN.fullmatch(value) or isinstance(node, ast.Constant):
            raise
        return name, value


def arguments(texts: list[str]) -> dict[str, Any]:
    return dict(map(argument, texts))


def written(values: dict[str, Any]) -> list[str]:
    """Each as `NAME=VALUE`, in the one spelling by which runs are compared."""
    return [f"{name}={value!r}" for name, value in sorted(values.items())]


@dataclasses.dataclass(frozen=True)
class Call:
    """A class or a function by its path, and keyword arguments for it. Only `load` imports anything."""

    path: str
    kwargs: dict[str, Any] = dataclasses.field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> "Call":
        found = _CALL.fullmatch(text.strip())
        node = _expression(f"f{found[2] or '()'}") if found else None
        is_call = isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
        keywords = node.keywords if isinstance(node, ast.Call) else []
        names = {keyword.arg for keyword in keywords if keyword.arg}
        if not (found and is_call) or getattr(node, "args", None) or len(names) < len(keywords):
            raise UserError(f"{text!r} is not of the form MODULE:NAME or 'MODULE:NAME(ARGUMENT=VALUE, ...)'.")
        return cls(found[1], {str(keyword.arg): _literal(str(keyword.arg), keyword.value) for keyword in keywords})

    def __str__(self) -> str:
        return f"{self.path}({', '.join(written(self.kwargs))})" if self.kwargs else self.path

    @property
    def name(self) -> str:
        return re.split("[:.]", self.path)[-1]

    @property
    def is_built_in(self) -> bool:
        """A name without a module is one of ours."""
        return self.name == self.path

    def load(self, flag: str) -> Any:
        try:
            found = pkgutil.resolve_name(self.path)
        except (ModuleNotFoundError, AttributeError, ValueError) as error:
            raise UserError(f"{flag} {self.path} is no MODULE:NAME that can be imported: {error}.") from None
        if not callable(found):
            raise UserError(f"{flag} {self.path} is neither a class nor a function.")
        return found


@contextlib.contextmanager
def fitting_arguments(what: str) -> Iterator[None]:
    """A call with a missing or unknown argument is the user's mistake, and needs no traceback."""
    try:
        yield
    except TypeError as error:
        if not re.search("(keyword|positional|required|takes no|values for) argument", str(error)):
            raise
        raise UserError(f"The arguments of {what} do not fit: {error}.") from None
