"""The standard library's functions as they were."""

import importlib.machinery
import importlib.util
import inspect
import math
import shutil
import sys
import types
from collections.abc import Callable, Set
from typing import Any, NamedTuple

from baselines_compat.legacy.era.today import today

reload = importlib.reload
new_module = types.ModuleType


class ArgSpec(NamedTuple):
    args: list[str]
    varargs: str | None
    keywords: str | None
    defaults: tuple[Any, ...] | None


def getargspec(func: Callable[..., Any]) -> ArgSpec:
    spec = inspect.getfullargspec(func)
    if spec.kwonlyargs:
        raise ValueError(f"getargspec cannot describe the keyword-only arguments of {func!r}. Use getfullargspec.")
    return ArgSpec(*spec[:4])


def gcd(a: int, b: int) -> int:
    return -math.gcd(a, b) if (b or a) < 0 else math.gcd(a, b)


def _sequence(population: Any) -> Any:
    return tuple(population) if isinstance(population, Set) else population


def _seed(a: Any) -> Any:
    is_taken_today = isinstance(a, int | float | str | bytes | bytearray | None)
    return a if is_taken_today else hash(a) % 2**sys.hash_info.width  # The hash was taken as an unsigned number.


def _whole(number: Any) -> Any:
    return number if type(number) is int or number is None or number != int(number) else int(number)


def sample(population: Any, k: int, **options: Any) -> list[Any]:
    return today("random").sample(_sequence(population), k, **options)


def seed(a: Any = None, version: int = 2) -> None:
    today("random").seed(_seed(a), version)


def randint(a: Any, b: Any) -> int:
    return today("random").randint(_whole(a), _whole(b))


def randrange(start: Any, stop: Any = None, step: Any = 1) -> int:
    return today("random").randrange(_whole(start), _whole(stop), _whole(step))


def sample_of(todays: Callable[..., Any], generator: Any, population: Any, *args: Any, **options: Any) -> list[Any]:
    return todays(generator, _sequence(population), *args, **options)


def seed_of(todays: Callable[..., None], generator: Any, a: Any = None, version: int = 2) -> None:
    todays(generator, _seed(a), version)


def load_source(name: str, pathname: str, file: Any = None) -> types.ModuleType:
    loader = importlib.machinery.SourceFileLoader(name, pathname)
    spec: Any = importlib.util.spec_from_loader(name, loader)
    module = sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
    # A module that already has this name is run again in place.
    vars(module).update(__file__=pathname, __loader__=loader, __spec__=spec)
    loader.exec_module(module)
    return module


def getchildren(element: Any) -> list[Any]:
    return list(element)


def getiterator(element: Any, tag: str | None = None) -> list[Any]:
    return list(element.iter(tag))


def strtobool(val: str) -> int:
    for number, words in enumerate(("n no f false off 0", "y yes t true on 1")):
        if val.lower() in words.split():
            return number
    raise ValueError(f"{val!r} is neither true nor false.")


def find_executable(executable: str, path: str | None = None) -> str | None:
    return shutil.which(executable, path=path)
