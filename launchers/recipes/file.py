"""Finding an entry in a file of hyperparameters. Nothing in the file is run as code."""

import difflib
import re
from typing import Any

import yaml

from baselines_compat.support.errors import UserError

MAX_BYTES = 2**20
Entry = dict[str, Any]


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        """PyYAML would keep the last of two values for one key."""
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def ordered_dict(self, node: yaml.SequenceNode) -> dict:
        """The form in which the zoo saved an agent's config.yml."""
        (pairs,) = self.construct_sequence(node, deep=True)
        return dict(pairs)


_Loader.add_constructor("tag:yaml.org,2002:python/object/apply:collections.OrderedDict", _Loader.ordered_dict)
_Loader.add_constructor("tag:yaml.org,2002:python/tuple", _Loader.construct_sequence)
# PyYAML takes 1e5 for text, and YAML 1.2 for a number.
_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), None)


def _load(path: str) -> dict:
    try:
        with open(path, "rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"--config {path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"--config {path} has more than {MAX_BYTES:,} bytes.")
    try:
        document = yaml.load(content, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"--config {path}, line {line}: {error.problem}.") from None
    except yaml.YAMLError:
        raise UserError(f"--config {path} is not text in UTF-8.") from None
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError) as error:
        raise UserError(f"--config {path} has a value that does not fit its tag, or nests too deep: {error}.") from None
    if not (isinstance(document, dict) and document):
        raise UserError(f"--config {path} has no entries. Each is an env's id and a colon, with its settings below.")
    return {str(name): entry for name, entry in document.items()}


def _name_for(wanted: str, entries: dict, fallback: str | None, path: str) -> str:
    for name in (wanted, wanted.rpartition(":")[2], fallback):
        if name in entries:
            return str(name)
    nearest = difflib.get_close_matches(wanted, entries) or list(entries)[:3]
    raise UserError(
        f"--config {path} has no entry for {wanted}. Add one, or choose one with --config-entry, "
        f"such as {' or '.join(nearest)}."
    )


def read_entry(path: str, names: list[str], fallback: str | None) -> tuple[str, Entry]:
    """Where the one entry for all these names is, and the entry. A trained agent's file is an entry by itself."""
    entries = _load(path)
    if "policy" in entries:
        return path, entries
    name, *others = dict.fromkeys(_name_for(wanted, entries, fallback, path) for wanted in names)
    if others:
        raise UserError(f"--config {path} has both {name} and {others[0]} for --env. Choose with --config-entry.")
    if not isinstance(entries[name], dict):
        raise UserError(f"--config {path} has no settings indented below {name}.")
    return f"{path}, entry {name}", {str(key): value for key, value in entries[name].items()}
