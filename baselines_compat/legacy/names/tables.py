"""Reads the tables of old modules. The wheel's build does so too, so this needs only the standard library.

A table maps a module's path to `{source: names}`. The source is a module of this package, `@` and another old
module, or `!` and the reason that the names cannot work. `Old=New` renames, and `*` takes all of an old
module's names. A path may end in `{a,b}`, for several modules alike.
"""

import functools
import importlib

ROOTS = ("gym", "stable_baselines", "baselines", "atari_py", "mujoco_py", "retro")  # Each has a table here.


@functools.cache
def table(root: str) -> dict[str, dict[str, str]]:
    """Every module of an old library, by its full name."""
    rows: dict[str, dict[str, str]] = {}
    for paths, sources in importlib.import_module(f"{__package__}.{root}").MODULES.items():
        stem, _, endings = paths.rstrip("}").partition("{")
        for ending in endings.split(","):
            name = f"{root}.{stem}{ending}".rstrip(".")
            rows[name] = sources
            while name := name.rpartition(".")[0]:
                rows.setdefault(name, {})
    return rows


def names_in(module: str) -> dict[str, tuple[str, str]]:
    """The source of each name in an old module, and what it is called there."""
    found: dict[str, tuple[str, str]] = {}
    for source, names in table(module.partition(".")[0])[module].items():
        for name in names_in(source[1:]) if names == "*" else names.split():
            old, _, new = name.partition("=")
            found[old] = (source, new or old)
    return found


def home_of(module: str, name: str) -> tuple[str, str]:
    """The real module that a name comes from, or `!` and a reason, and what the name is called there."""
    source, attribute = names_in(module)[name]
    if not source.startswith("@"):
        return source if source.startswith("!") else f"baselines_compat.{source}", attribute
    # Another old module is not imported, as the script may have its own copy of that library.
    is_old = source[1:].partition(".")[0] in ROOTS
    return home_of(source[1:], attribute) if is_old else (source[1:], attribute)
