"""The names of pandas and OpenCV as they were. Only the script imports those."""

import sys
from collections.abc import Callable
from typing import Any


def append(table: Any, other: Any, ignore_index: bool = False, **options: Any) -> Any:
    pandas = sys.modules["pandas"]
    parts = other if isinstance(other, list) else [other]
    if not all(isinstance(part, pandas.DataFrame) for part in parts):
        if not ignore_index and not isinstance(other, list) and getattr(other, "name", None) is None:
            raise TypeError("A row without a name can be appended only with ignore_index=True.")
        parts = [pandas.DataFrame(parts)]
    return pandas.concat([table, *parts], ignore_index=ignore_index, **options)


def append_series(column: Any, to_append: Any, ignore_index: bool = False, verify_integrity: bool = False) -> Any:
    others = to_append if isinstance(to_append, list | tuple) else [to_append]
    return sys.modules["pandas"].concat([column, *others], ignore_index=ignore_index, verify_integrity=verify_integrity)


def as_matrix(table: Any, columns: Any = None) -> Any:
    return (table if columns is None else table[columns]).to_numpy(copy=True)


def iteritems(table: Any) -> Any:
    return table.items()


def pivot(todays: Callable[..., Any], table: Any, *args: Any, **options: Any) -> Any:
    named = zip(("index", "columns", "values"), args, strict=False)
    return todays(table, **{name: value for name, value in named if value is not None}, **options)


def destroy_all_windows() -> None:
    """A build without windows has none to close."""
    cv2 = sys.modules["cv2"]
    try:
        cv2.destroyAllWindows()
    except cv2.error as error:
        if "not implemented" not in str(error):
            raise
