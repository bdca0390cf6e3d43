"""Saved changes, made to the objects of a script that has started again."""

import contextlib
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects import classes, kinds, values
from baselines_compat.checkpoints.objects.classification import HIDDEN, STATELESS, Classifier
from baselines_compat.checkpoints.objects.walk import split
from baselines_compat.envs.state import CannotRestore

Entries = dict[str, dict[str, Any]]


class _Missing(Exception):
    """A field leads to an object that was not saved. The user was told so when it was met."""


def apply(saved: Entries, start: dict[str, Any], classifier: Classifier) -> dict[str, str]:
    """Returns the key and the class of each object that did not come back to its state."""
    builder = _Builder(dict(start))
    failed = builder.create(saved, classifier)
    # Inner objects come first, so that they are whole by the time that a set or a dict hashes them.
    inside_out = [key for key in reversed(saved) if key in builder.objects]
    for key in inside_out:
        builder.fill(key, saved[key], is_new=key not in start)
    for key in inside_out:
        try:
            builder.load_state(key, saved[key])
        except (CannotRestore, _Missing):
            failed[key] = type(builder.objects[key]).__name__
    return failed


class _Builder:
    def __init__(self, objects: dict[str, Any]) -> None:
        self.objects = objects
        self._classes = classes.Loaded()

    def create(self, saved: Entries, classifier: Classifier) -> dict[str, str]:
        """Make the new objects, still empty. Returns those whose class this process does not have."""
        new = {key: entry for key, entry in saved.items() if "class" in entry}
        failed = {}
        for key, entry in new.items():
            cls = self._classes.find(entry["class"])
            found = HIDDEN if cls is None else classifier.kinds_of_instances(cls)
            if found in (HIDDEN, STATELESS):
                failed[key] = entry["class"]
            else:
                self.objects[key] = found[0]().create(cls, *entry["blueprint"])
        for key, entry in new.items():
            if "view" in entry:
                base, offset, strides = entry["view"]
                like = self.objects[key]
                self.objects[key] = np.ndarray(like.shape, like.dtype, self.objects[base], offset, strides)
        return failed

    def fill(self, key: str, entry: dict[str, Any], is_new: bool) -> None:
        obj = self.objects[key]
        for kind, name in map(split, entry.get("gone", ())):
            kind().delete(obj, name)
        for id, value in entry["fields"].items():
            kind, name = split(id)
            try:
                if kind is kinds.Entries and not name:
                    kind().write(obj, name, self._decode_entries(*value))
                elif kind is not kinds.StateDict:
                    kind().write(obj, name, self._decode(value))
            except _Missing:
                # The owner of a list with a gap keeps the list that it has.
                if is_new and not name:
                    del self.objects[key]

    def load_state(self, key: str, entry: dict[str, Any]) -> None:
        for id, value in entry["fields"].items():
            kind, name = split(id)
            if kind is kinds.StateDict:
                kind().write(self.objects[key], name, self._decode(value))

    def _decode_entries(self, keys: list, entries: list) -> tuple[list, list]:
        """A dict's entries stand alone, so only those that are missing are left out."""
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
                return self.objects[content]
            return values.put_together(tag, self._decode(content), self._classes)
        except KeyError:
            raise _Missing from None
