"""pandas' tables, and data that can only be watched."""

import io
import pickle
import sys
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind
from baselines_compat.support import digests


class Table(Kind):
    """A pandas Series or DataFrame, whose columns and labels are numbers, text or times without a zone."""

    @staticmethod
    def fits(obj: Any) -> bool:
        axes = obj.axes
        dtypes = [*(axis.dtype for axis in axes), *([obj.dtype] if obj.ndim == 1 else obj.dtypes)]
        is_plain = all(isinstance(dtype, np.dtype) or str(dtype) in ("str", "string") for dtype in dtypes)
        return is_plain and all(axis.nlevels == 1 for axis in axes)

    def read(self, obj: Any) -> Fields:
        if obj.ndim == 1:
            return {"": (_column(obj.index), None, (_column(obj),))}
        columns = tuple(_column(column) for _, column in obj.items())
        return {"": (_column(obj.index), _column(obj.columns), columns)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        pandas = sys.modules["pandas"]
        rows, labels, columns = value
        index = pandas.Index(**_column_from(*rows))
        series = [pandas.Series(index=index, **_column_from(*column)) for column in columns]
        if labels is None:
            obj.__init__(series[0])
        else:
            obj.__init__(pandas.concat(series, axis=1) if series else None, index)
            obj.columns = pandas.Index(**_column_from(*labels))

    def blueprint(self, obj: Any) -> list:
        return []

    def create(self, cls: Any, *blueprint: Any) -> Any:
        pandas = sys.modules["pandas"]
        base = pandas.Series if issubclass(cls, pandas.Series) else pandas.DataFrame
        base.__init__(made := base.__new__(cls), dtype=float)
        return made


def _column(column: Any) -> tuple:
    array = column.to_numpy()
    return column.name, str(column.dtype), tuple(array) if array.dtype == object else array.tobytes()


def _column_from(name: Any, dtype: str, data: Any) -> dict[str, Any]:
    array = np.frombuffer(data, dtype).copy() if isinstance(data, bytes) else np.fromiter(data, object, len(data))
    return {"data": array, "dtype": dtype, "name": name}


class Digest(Kind):
    """A library's data, such as a table with categories. It cannot be restored, which matters only if it changes."""

    compared = False
    restorable = False

    def read(self, obj: Any) -> Fields:
        if hasattr(type(obj), "hexdigest"):
            return {"": obj.hexdigest()}
        file = io.BytesIO()
        _PicklerWithoutGlobalStream(file).dump(obj)
        return {"": digests.sha1(file.getvalue())}


class _PicklerWithoutGlobalStream(pickle.Pickler):
    def persistent_id(self, obj: Any) -> str | None:
        return "np.random" if obj is np.random.mtrand._rand else None
