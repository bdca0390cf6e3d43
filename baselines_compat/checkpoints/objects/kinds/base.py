"""What every kind offers."""

import functools
from typing import Any, ClassVar

Fields = dict[str, Any]
# A field is known by its kind and its name, as in "Attributes count".
FieldId = str


class Kind:
    """An object may be of several kinds, as a subclass of `list` with attributes is."""

    # Whether a field that differs from one start of the script to the next is worth telling the user.
    compared = True
    always_saved = False  # Otherwise a field is saved only once it has changed.
    restorable = True  # Otherwise the object is only watched, and is lost if it is new or has changed.
    reason = ""  # What the user is told of such a loss.
    made_from: str | None = None  # A field that `create` takes as its last argument, and that is never written.
    written_last = False  # Whether its fields wait until all objects have been filled.

    by_name: ClassVar[dict[str, type["Kind"]]] = {}

    def __init_subclass__(cls) -> None:
        if Kind.by_name.setdefault(cls.__name__, cls).__module__ != cls.__module__:
            raise TypeError(f"Checkpoints know a kind by its name, and there is another {cls.__name__}.")

    def read(self, obj: Any) -> Fields:
        raise NotImplementedError

    def write(self, obj: Any, name: str, value: Any) -> None:
        raise NotImplementedError

    def delete(self, obj: Any, name: str) -> None:
        """The object has lost this field."""

    def blueprint(self, obj: Any) -> list | None:
        """The arguments of `create`, as JSON. None where only the script can make such an object."""
        return None

    def create(self, cls: Any, *blueprint: Any) -> Any:
        """An empty object, made without running its class's code."""
        raise NotImplementedError


def field_id(kind: type[Kind], name: str) -> FieldId:
    return f"{kind.__name__} {name}"


@functools.cache
def split(id: FieldId) -> tuple[type[Kind], str]:
    kind, _, name = id.partition(" ")
    return Kind.by_name[kind], name


class Hidden(Kind):
    """State that cannot be read."""

    def read(self, obj: Any) -> Fields:
        return {}
