"""The logger's outputs: a table for people, CSV and JSON lines."""

import csv
import io
import json
import math
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import IO, Any

from baselines_compat.logs import tables
from baselines_compat.logs.log_file import open_log


class KVWriter:
    """An output for rows of named values."""

    def writekvs(self, kvs: Mapping[str, Any]) -> None:
        raise NotImplementedError

    def close(self) -> None:
        pass


class SeqWriter:
    """An output for lines of text."""

    def writeseq(self, seq: Iterable[str]) -> None:
        raise NotImplementedError


class HumanOutputFormat(KVWriter, SeqWriter):
    widest_cell = 23

    def __init__(self, filename_or_file: str | os.PathLike | IO[str]) -> None:
        self.own_file = isinstance(filename_or_file, str | os.PathLike)
        target: Any = filename_or_file
        # Scripts often add lines of their own to this file, so it is not kept as we wrote it.
        self.file: IO[str] = open(target, "w", encoding="utf-8") if self.own_file else target  # noqa: SIM115

    def writekvs(self, kvs: Mapping[str, Any]) -> None:
        if not kvs:
            return
        rows = [(self._cell(str(key)), self._cell(kvs[key])) for key in sorted(kvs, key=str)]
        left, right = (max(map(len, column)) for column in zip(*rows, strict=True))
        rule = "-" * (left + right + 7)
        self.writeseq(["\n".join([rule, *(f"| {key:{left}} | {value:{right}} |" for key, value in rows), rule])])

    def _cell(self, value: Any) -> str:
        fractional = isinstance(value, float) or getattr(value, "shape", None) == () and "float" in str(value.dtype)
        text = f"{value:<8.3g}" if fractional else str(value)
        return text if len(text) <= self.widest_cell else text[: self.widest_cell - 3] + "..."

    def writeseq(self, seq: Iterable[str]) -> None:
        print(*seq, file=self.file, flush=True)

    def close(self) -> None:
        if self.own_file:
            self.file.close()


def _plain(value: Any) -> Any:
    """An array of one is a number, so that its column can be plotted."""
    if not hasattr(value, "tolist"):
        return str(value)
    return value.item() if math.prod(getattr(value, "shape", (0,))) == 1 else value.tolist()


class JSONOutputFormat(KVWriter):
    def __init__(self, filename: str | os.PathLike) -> None:
        self.file = open_log(filename)

    def writekvs(self, kvs: Mapping[str, Any]) -> None:
        row = json.dumps(kvs, default=_plain)
        print(row, file=self.file, flush=True)

    def close(self) -> None:
        self.file.close()


class CSVOutputFormat(KVWriter):
    """A table that gains a column whenever a row brings a new name."""

    sep = ","

    def __init__(self, filename: str | os.PathLike, *, append: bool = False) -> None:
        self.file = open_log(filename, append)
        self.keys: list[str] = next(self._rows(), [])

    def _rows(self) -> Iterator[list[str]]:
        text = io.StringIO(self.file.buffer.content().decode(), newline="")
        return (list(map(tables.original, cells)) for cells in csv.reader(text))

    def writekvs(self, kvs: Mapping[str, Any]) -> None:
        row = {str(key): value for key, value in kvs.items()}
        if row.keys() - self.keys:
            self.keys = next(self._rows(), self.keys)  # Another writer may have added columns.
            if new_keys := [key for key in row if key not in self.keys]:
                self._widen(new_keys)
        if self.keys:
            self.file.write(tables.line(map(row.get, self.keys)))
            self.file.flush()

    def _widen(self, new_keys: list[str]) -> None:
        rows = [row + [""] * len(new_keys) for row in self._rows()][1:]
        self.keys = self.keys + new_keys
        self.file.buffer.rewrite("".join(map(tables.line, [self.keys, *rows])).encode())

    def close(self) -> None:
        self.file.close()
