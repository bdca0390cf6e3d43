"""Write docs/reference from the docstrings, the parsers and the tables of old names.

Run from the checkout's root: python -m scripts.reference

The text must not depend on Python's version or the terminal, so it uses neither argparse's layout nor annotations.
"""

import argparse
import importlib
import inspect
import itertools
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from baselines_compat import _finder, cmd_util, vec
from baselines_compat.algorithms.table import ALGORITHMS
from baselines_compat.envs import old_ids
from baselines_compat.legacy.baselines.cmd_util import common_arg_parser
from baselines_compat.legacy.era.removed_names import TABLE
from baselines_compat.legacy.names import assignments
from baselines_compat.legacy.names.tables import home_of, names_in, table
from baselines_compat.legacy.resume.loops.public import resumable
from launchers.__main__ import TOOLS
from launchers.cli.arguments import shown
from launchers.job import flags
from launchers.presets.table import PRESETS

FOLDER = Path(__file__).parent.parent / "docs" / "reference"
# The sections of old names in python.md, each with the modules that they are imported from.
OLD_SECTIONS = {
    "Models": ["stable_baselines", "stable_baselines.common.base_class"],
    "Callbacks": ["stable_baselines.common.callbacks"],
    "Evaluation and imitation": ["stable_baselines.common.evaluation", "stable_baselines.gail"],
    "Vector wrappers": ["stable_baselines.common.vec_env"],
}
# Public methods that a script has no use for.
LEFT_OUT = (
    "class_name compute_reward from_stored load_state_dict log_news sample sequential_next state_dict stored".split()
)
Blocks = Iterator[str]


def _code(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _links(names: Iterable[str]) -> str:
    return ", ".join(f"[`{name}`](#{name.lower()})" for name in names)


def _prose(text: str | None) -> str:
    return " ".join((text or "").split())


def _table(head: list[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |" for line in lines)


def _doc(thing: Any) -> str:
    doc = inspect.getdoc(thing) if inspect.isroutine(thing) else inspect.cleandoc(thing.__doc__ or "")
    if not doc or doc.startswith(f"{thing.__name__}("):  # A dataclass gives itself its signature.
        raise ValueError(f"{thing.__module__}.{thing.__qualname__} is public, and needs a docstring.")
    return doc


def _signature(name: str, function: Any) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]
    return name + str(inspect.Signature(bare)).replace("=Ellipsis", "=...")


def _members(owner: Any, documented: list[Any]) -> Iterator[tuple[str, Any]]:
    """Its public functions, less those that a base's entry already explains."""
    bases = [base for base in getattr(owner, "__mro__", ())[1:] if base in documented]
    for name, member in inspect.getmembers(owner, lambda it: inspect.isfunction(it) or inspect.ismethod(it)):
        is_ours = member.__module__.startswith(owner.__name__ if inspect.ismodule(owner) else "baselines_compat")
        if is_ours and not name.startswith("_") and name not in LEFT_OUT:
            inherited = [getattr(base, name) for base in bases if hasattr(base, name)]
            if _doc(member) not in map(inspect.getdoc, inherited):
                yield name, member


def _entry(name: str, thing: Any, documented: list[Any]) -> Blocks:
    yield f"### {name}"
    is_error = inspect.isclass(thing) and issubclass(thing, Exception)
    if not (inspect.ismodule(thing) or is_error):
        yield f"```python\n{textwrap.fill(_signature(name, thing), 110, subsequent_indent='    ')}\n```"
    yield _doc(thing)
    if bases := [base.__name__ for base in getattr(thing, "__mro__", ())[1:] if base in documented]:
        yield f"It inherits the methods of {_links(bases)}."
    yield "\n".join(f"- `{_signature(own, it)}`: {_prose(_doc(it))}" for own, it in _members(thing, documented))


def _old_names(module: str) -> dict[str, Any]:
    homes = {name: home_of(module, name) for name in names_in(module)}
    return {name: getattr(importlib.import_module(home), own) for name, (home, own) in homes.items() if home[0] != "!"}


def python() -> Blocks:
    yield "# Python reference"
    yield "The names of `cmd_util` are also at the top of the package, as in `baselines_compat.make_atari_env`."
    yield "The old libraries' other names are listed in [Old names](old-names.md)."
    modules = {module.__name__: [module.__name__] for module in (cmd_util, vec)} | OLD_SECTIONS
    modules["Resuming"] = ["baselines_compat"]
    sections = {module.__name__: {name: getattr(module, name) for name in module.__all__} for module in (cmd_util, vec)}
    sections["Resuming"] = {"resumable": resumable}
    for title, paths in OLD_SECTIONS.items():
        sections[title] = {name: it for path in paths for name, it in _old_names(path).items() if name[0] != "_"}
    documented = [thing for things in sections.values() for thing in things.values()]
    written: set[str] = set()
    for title, things in sections.items():
        yield f"## {title}"
        yield f"From {_code(modules[title])}: {_links(sorted(things))}."
        for name in sorted(things.keys() - written):
            yield from _entry(name, things[name], documented)
        written |= things.keys()


def _spelling(action: argparse.Action) -> str:
    value = action.metavar or (f"{{{','.join(action.choices)}}}" if action.choices else action.dest.upper())
    value = " ".join(value) if isinstance(value, tuple) else value
    return f"`{' '.join([', '.join(action.option_strings), value * (action.nargs != 0)]).strip()}`"


def _flags(parser: argparse.ArgumentParser) -> dict[str, str]:
    """Each flag's spelling, and its help."""
    formatter = parser.formatter_class(parser.prog)
    return {
        _spelling(action): formatter._get_help_string(action) % vars(action)
        for action in parser._actions
        if action.dest != "help"
    }


def _flag_table(helps: dict[str, str]) -> str:
    return _table(["Flag", "What it does"], ((flag, text.replace("*", r"\*")) for flag, text in helps.items()))


def _command(parser: argparse.ArgumentParser, helps: dict[str, str]) -> Blocks:
    positionals = [action.metavar for action in parser._actions if not action.option_strings]
    yield f"```sh\n{(parser.usage or ' '.join(['%(prog)s', *positionals, '[FLAGS]'])) % vars(parser)}\n```"
    yield inspect.cleandoc(parser.description)
    yield _flag_table(helps) if helps else ""
    yield from (f"**{group.title}.** {group.description}" for group in parser._action_groups if group.description)


def _launchers() -> Blocks:
    parsers = {name: flags.make_parser(preset(), "ppo") for name, preset in PRESETS.items()}
    of_ppo = _algorithm_flags("ppo")
    helps = {name: _flags(parser) for name, parser in parsers.items()}
    first = next(iter(parsers))
    shared = {flag: text for flag, text in helps[first].items() if all(own.get(flag) == text for own in helps.values())}
    yield "## Flags of every launcher"
    yield "A launcher takes these, its own flags, and those of its [algorithm](#algorithms)."
    yield _flag_table({flag: text for flag, text in shared.items() if flag not in of_ppo})
    yield _prose(parsers[first].epilog)
    for name, parser in parsers.items():
        yield f"## {name}"
        yield from _command(parser, {flag: text for flag, text in helps[name].items() if flag not in shared | of_ppo})


def _algorithm_flags(algo: str) -> dict[str, list[str]]:
    """Each flag's spelling, with its help and its default in each launcher."""
    configs = [flags.default_config(algo, preset()) for preset in PRESETS.values()]
    actions = {action.dest: action for action in flags.make_parser(PRESETS["run_gym"](), algo)._actions}
    return {
        _spelling(actions[name]): [flag.help, *(shown(getattr(config, name)) for config in configs)]
        for name, flag in configs[0].flags().items()
    }


def commands() -> Blocks:
    yield "# Commands"
    yield "`baselines-compat TOOL` is short for each of these, and each prints the same with `--help`."
    yield from _launchers()
    for name, path in ((name, path) for name, (path, _) in TOOLS.items() if name not in PRESETS):
        module = importlib.import_module(path)
        module = importlib.import_module(f"{path}.__main__") if hasattr(module, "__path__") else module
        yield "## The runner" if name == "run" else f"## {name}"
        if name == "slurm":  # It has no parser, since it passes its arguments on.
            yield f"```text\n{inspect.cleandoc(module.__doc__)}\n```"
        else:
            parser = module.make_parser()
            yield from _command(parser, _flags(parser))
            yield _prose(parser.epilog)
    yield "## baselines.run"
    yield "`python -m baselines.run` passes any other `--NAME=VALUE` to the algorithm's `learn`."
    yield _flag_table(_flags(common_arg_parser()))
    yield "## Algorithms"
    yield "The columns on the right have each launcher's default."
    for algo in ALGORITHMS:
        yield f"### {algo}"
        yield _table(["Flag", "What it sets", *PRESETS], ([flag, *row] for flag, row in _algorithm_flags(algo).items()))


def era() -> Blocks:
    yield "# What the era puts back"
    yield "Each row gives a module or class, its names that come back, their old behaviour, and what ended that."
    rows = ([f"`{row.owner}`", _code(row.targets()), row.was, row.until] for row in TABLE)
    yield _table(["Of", "Names", "What it was", "Ended by"], rows)


def _module_rows(root: str) -> Iterator[list[str]]:
    """Modules that have the same names share a row."""
    alike: dict[tuple[str, str], list[str]] = {}
    for module in sorted(table(root)):
        names = sorted(names_in(module))
        lost = [name for name in names if home_of(module, name)[0].startswith("!")]
        if names:
            key = _code(name for name in names if name not in lost), _code(lost)
            alike.setdefault(key, []).append(module.removeprefix(f"{root}."))
    return ([_code(modules), *names] for names, modules in alike.items())


def old_names() -> Blocks:
    yield "# Old names"
    yield "## Modules"
    yield "A name that is not supported can be imported, and says what to do when it is used."
    yield _doc(assignments)
    for root in _finder.ROOTS:
        yield f"### {root}"
        yield _doc(importlib.import_module(f"baselines_compat.legacy.names.{root}"))
        yield _table(["Module", "Names", "Not supported"], _module_rows(root))
    yield "## Env ids"
    yield "These are old gym's ids, apart from Atari's."
    rows = sorted(old_ids.rows(), key=lambda row: (row["difference"] or "", row["id"]))
    groups = itertools.groupby(rows, lambda row: row["difference"] or "is as it was.")
    yield _table(["Ids", "Each of them"], ([_code(row["id"] for row in own), how] for how, own in groups))
    yield f"Nothing can play {_code(old_ids.GONE)}."


def pages() -> dict[Path, str]:
    note = "<!-- Generated by `python -m scripts.reference`. Edit the source, and not this page. -->"
    return {
        FOLDER / f"{page.__name__.replace('_', '-')}.md": "\n\n".join([note, *filter(None, page())]) + "\n"
        for page in (python, commands, era, old_names)
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
