"""Where a column, a row or a slice was taken from. It used to be a view of that table."""

import weakref
from typing import Any, NamedTuple

import pandas as pd

_ORIGIN = "_era_origin"


class Origin(NamedTuple):
    """A part is `whole[key]`, or `whole.loc[key]` if the indexer is `loc`."""

    whole: weakref.ref
    indexer: str | None
    key: Any
    outer: "Origin | None"  # The whole's own, for when it was only a link of a chain and is gone.

    def table(self) -> Any:
        """None if the script can no longer see it."""
        whole = self.whole()
        if whole is None and self.outer and (outer := self.outer.table()) is not None:
            whole = self.outer.take(outer)
            vars(whole)[_ORIGIN] = self.outer._replace(whole=weakref.ref(outer))
        return whole

    def is_alive(self) -> bool:
        return self.whole() is not None or (self.outer is not None and self.outer.is_alive())

    def take(self, table: Any) -> Any:
        return (getattr(table, self.indexer) if self.indexer else table)[self.key]

    def is_in_step(self, table: Any, part: Any) -> bool:
        try:
            return part.equals(self.take(table))
        except LookupError:
            return False

    def was_view(self, table: Any, part: Any) -> bool:
        """A row across columns of different types was a copy."""
        names_column = self.indexer is None or (type(self.key) is tuple and not isinstance(self.key[-1], slice))
        return part.ndim == table.ndim or names_column or len(set(table.dtypes)) == 1


def is_plain(key: Any) -> bool:
    """Lists and masks gave copies."""
    return all(map(is_plain, key)) if type(key) is tuple else isinstance(key, slice) or pd.api.types.is_scalar(key)


def origin_of(part: Any) -> Origin | None:
    origin = vars(part).get(_ORIGIN)
    return origin if origin and origin.is_alive() else None


def link(part: Any, whole: Any, indexer: str | None, key: Any) -> None:
    vars(part)[_ORIGIN] = Origin(weakref.ref(whole), indexer, key, origin_of(whole))


def unlink(part: Any) -> None:
    vars(part).pop(_ORIGIN, None)
