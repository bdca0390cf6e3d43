"""The old modules as stub packages (PEP 561), from which editors complete their names. `setup.py` writes them.

Python cannot import a folder such as `gym-stubs`, so they change nothing that a program sees.
"""

import keyword
from pathlib import Path

from baselines_compat.legacy.names.tables import ROOTS, home_of, names_in, table


def _definition(module: str, name: str) -> str:
    home, attribute = home_of(module, name)
    if home.startswith("!"):
        return f"class {name}:\n    {f'Not supported: it {home[1:]}'!r}"
    if "." in attribute:
        owner, _, member = attribute.partition(".")
        return f"from {home} import {owner} as _{owner}\n{name} = _{owner}.{member}"
    return f"from {home} import {attribute} as {name}"


def _stub(module: str) -> str:
    names = list(names_in(module))
    paths = (path.rpartition(".") for path in table(module.partition(".")[0]))
    children = [own for parent, _, own in paths if parent == module and not keyword.iskeyword(own)]
    lines = [f"from . import {own} as {own}" for own in children if own not in names]
    lines += [_definition(module, name) for name in names]
    lines += [] if "." in module else ["__version__: str"]
    return "\n".join([*lines, f"__all__ = {names}", ""])


def write(folder: Path) -> None:
    for root in ROOTS:
        top = folder / f"{root}-stubs"
        for module in table(root):
            package = top.joinpath(*module.split(".")[1:])
            package.mkdir(parents=True, exist_ok=True)
            (package / "__init__.pyi").write_text(_stub(module))
        # Where the real library is installed too, editors then find there the modules that we do not serve.
        (top / "py.typed").write_text("partial\n")
