"""Saved changes, made to the objects of a script that has started again."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects import kinds, values
from baselines_compat.checkpoints.objects.bulk.reader import Reader
from baselines_compat.checkpoints.objects.classification import HIDDEN, STATELESS
from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.checkpoints.objects.kinds.base import field_id, split
from baselines_compat.envs.state import CannotRestore

Entries = dict[str, dict[str, Any]]


class _Missing(Exception):
    """A field leads to an object that was not saved. The user was told so when it was met."""


def apply(saved: Entries, start: dict[str, Any], stateless: Iterable[str], bulk: Reader) -> dict[str, str]:
    """Returns the key and the class of each object that did not come back to its state.

    The `stateless` keys are those of new objects that hold no state, such as a figure. They are not made again.
    """
    builder = _Builder(saved, start, stateless, bulk)
    inside_out = list(reversed(saved))
    for key in saved:
        builder.create(key)
    # An object must be whole by the time that a set or a dict hashes it.
    for keyed in (False, True):
        bulk.fill(keyed)
        for key in inside_out:
            if builder.hashes_objects(key) == keyed:
                builder.fill(key)
    for key in inside_out:
        builder.finish(key)
    return builder.failed | {name: name for name in bulk.missing_classes}


def _is_written_last(kind: type[Kind]) -> bool:
    return kind.written_last or issubclass(kind, kinds.StateDict)


def _references(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and "ref" in value:
        yield value["ref"]
    elif isinstance(value, list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _references(part)


class _Builder:
    def __init__(self, saved: Entries, start: dict[str, Any], stateless: Iterable[str], bulk: Reader) -> None:
        self.objects = dict(start)
        self.failed: dict[str, str] = {}
        self._saved = saved
        self._stateless = set(stateless)
        self._bulk, self._classifier, self._classes = bulk, bulk.classifier, bulk.loaded
        bulk.decode = self._decode_stranger
        self._unmade = {key for key, entry in saved.items() if "class" in entry}
        self._being_made: set[str] = set()
        self._unfilled = set(saved)

    def create(self, key: str) -> None:
        """Make a new object, still empty."""
        if key not in self._unmade:
            return
        self._unmade.remove(key)
        entry = self._saved[key]
        cls = self._classes.find(entry["class"])
        found = HIDDEN if cls is None else self._classifier.kinds_of_instances(cls)
        if "kind" in entry and cls is not None:
            found = (Kind.by_name.get(entry["kind"], kinds.Hidden),)
        if found in (HIDDEN, STATELESS):
            self.failed[key] = entry["class"]
            return
        self._being_made.add(key)
        try:
            self.objects[key] = found[0]().create(cls, *entry["blueprint"], *self._sources(found[0], entry))
        except (CannotRestore, KeyError, _Missing):
            self.failed[key] = entry["class"]
        self._being_made.remove(key)
        if "view" in entry:  # Format 3.
            base, offset, strides = entry["view"]
            self.create(base)
            like = self.objects[key]
            self.objects[key] = np.ndarray(like.shape, like.dtype, self.objects[base], offset, strides)

    def _sources(self, kind: type[Kind], entry: dict[str, Any]) -> list[Any]:
        """The field from which an object is made, if it has one."""
        if kind.made_from is None or (id := field_id(kind, kind.made_from)) not in entry["fields"]:
            return []
        self._complete(entry["fields"][id])
        return [self._decode(entry["fields"][id])]

    def _complete(self, value: Any) -> None:
        """Make the objects that a field names, and fill them, as far as no cycle forbids."""
        keys = list(dict.fromkeys(_references(value)))
        seen = set(keys)
        for key in keys:
            self.create(key)
            if key in self._unfilled and "class" in self._saved[key] and key not in self._being_made:
                inner = [key for key in self._parts(key) if key not in seen]
                seen.update(inner)
                keys += inner
        for key in reversed(keys):
            if key in self._unfilled and self._can_fill(key):
                self.fill(key)

    def _parts(self, key: str) -> Iterable[str]:
        return dict.fromkeys(_references(list(self._saved[key]["fields"].values())))

    def _can_fill(self, key: str) -> bool:
        return not any(part in self._unmade or part in self._being_made for part in (key, *self._parts(key)))

    def hashes_objects(self, key: str) -> bool:
        fields = self._saved[key]["fields"]
        if entries := fields.get(field_id(kinds.Entries, "")):
            keys = entries[0]
        else:
            keys = fields.get(field_id(kinds.Items, ""), []) if issubclass(type(self.objects.get(key)), set) else []
        return isinstance(keys, dict) or any(_references(keys))

    def fill(self, key: str) -> None:
        if key not in self._unfilled or key not in self.objects:
            return
        self._unfilled.remove(key)
        obj, entry = self.objects[key], self._saved[key]
        for kind, name in map(split, entry.get("gone", ())):
            kind().delete(obj, name)
        for id, value in entry["fields"].items():
            kind, name = split(id)
            if _is_written_last(kind) or name == kind.made_from:
                continue
            try:
                self._write(obj, kind, name, value)
            except _Missing:
                # The owner of a list with a gap keeps the list that it has.
                if "class" in entry and not name:
                    self.objects.pop(key, None)
            except (CannotRestore, KeyError):
                self.failed[key] = type(obj).__name__

    def finish(self, key: str) -> None:
        for id, value in self._saved[key]["fields"].items() if key in self.objects else ():
            kind, name = split(id)
            if _is_written_last(kind) and name != kind.made_from:
                try:
                    self._write(self.objects[key], kind, name, value)
                except (CannotRestore, KeyError, _Missing):
                    self.failed[key] = type(self.objects[key]).__name__

    def _write(self, obj: Any, kind: type[Kind], name: str, value: Any) -> None:
        if kind is kinds.Entries and not name:
            kind().write(obj, name, self._decode_entries(*value))
        # An attribute that should hold a new figure keeps the one that it has.
        elif not (isinstance(value, dict) and value.get("ref") in self._stateless):
            kind().write(obj, name, self._decode(value))

    def _decode_stranger(self, value: Any) -> Any:
        """An object in a column that was left to the walk. One that is missing leaves a gap."""
        for key in _references(value):
            self.create(key)
        try:
            return self._decode(value)
        except _Missing:
            return None

    def _decode_entries(self, keys: Any, entries: Any) -> tuple[list, list]:
        """A dict's entries stand alone, so only those that are missing are left out."""
        if isinstance(keys, dict) or isinstance(entries, dict):
            return self._decode(keys), self._decode(entries)
        pairs = []
        for pair in zip(keys, entries, strict=True):
            with contextlib.suppress(_Missing):
                pairs.append(self._decode(list(pair)))
        return [key for key, _ in pairs], [entry for _, entry in pairs]

    def _decode(self, value: Any) -> Any:
        if isinstance(value, list):
            return tuple(map(self._decode, value))
        if not isinstance(value, dict):
            return value
        ((tag, content),) = value.items()
        try:
            if tag == "ref":
                return None if content in self._stateless else self.objects[content]
            if tag in ("item", "sequence"):
                return self._bulk.item(content) if tag == "item" else self._bulk.sequence(content)
            return values.put_together(tag, self._decode(content), self._classes)
        except KeyError:
            raise _Missing from None
