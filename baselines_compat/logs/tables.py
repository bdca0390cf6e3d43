"""CSV as we write it, with text that is never a formula, and as people save it again.

A table may have a byte order mark, any line ends, semicolons or tabs, decimal commas, a title, empty rows, sorted rows
or moved columns. Text that begins with `=`, `+`, `-`, `@`, a tab or a line break is written behind an apostrophe,
which readers take off.
"""

import csv
import io
import itertools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

_DELIMITERS = ",;\t|"
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[-=+@])")
_NUMBER = re.compile(r"\s*[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf|nan)\s*", re.IGNORECASE | re.ASCII)
_NEEDS_QUOTES = re.compile(r'[,;\t|"\r\n]|^[ #]| $')
_DECIMAL = re.compile(r"\s*[-+]?\d+([.,])\d+(?:[eE][-+]?\d+)?\s*")
_MAY_BE_THOUSANDS = re.compile(r"\s*[-+]?[1-9]\d{0,2}[.,]\d{3}\s*")
_FIRST_LINES = 20  # The names of the columns are among these.


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _cell(value: Any) -> str:
    text = "" if value is None else str(value)
    if type(value) in (int, float):
        return text
    # After an apostrophe, a spreadsheet takes anything for text.
    return _quoted("'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text)


def line(values: Iterable[Any], end: str = "\n") -> str:
    """One row. A lone empty cell is quoted, so that it is not taken for a blank line."""
    return (",".join(map(_cell, values)) or '""') + end


def original(cell: str) -> str:
    """The text that was logged."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


class Table(NamedTuple):
    title: str  # Whatever stands above the names, such as a monitor's header.
    names: list[str]
    rows: dict[int, list[str]]  # The cells of each row that has any, under the number of its last line.
    is_ended: bool  # Whether a line break follows the last row.


def _delimiter(lines: list[str]) -> str:
    """The one that parts the most names in a line, and that the next line has too."""
    bare = re.sub(r'"[^"]*"', "x", "".join(line for line in lines if "t_start" not in line))
    filled = [line for line in bare.splitlines() if line.strip(_DELIMITERS + " ")]

    def names(delimiter: str) -> int:
        pairs = itertools.pairwise([*filled, delimiter])
        counts = (len(re.findall(rf"[{delimiter}] *[^\W\d]", line)) for line, below in pairs if delimiter in below)
        return max(counts, default=0)

    return max(_DELIMITERS, key=names)


def _width(cells: list[str]) -> int:
    return max((at for at, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _use_decimal_points(rows: dict[int, list[str]]) -> None:
    """Where a file has both marks, 1.024 is a decimal only if its column has a dot that cannot part thousands."""
    cells = [(number, at, cell) for number, row in rows.items() for at, cell in enumerate(row)]
    decimals = [(number, at, cell, found[1]) for number, at, cell in cells if (found := _DECIMAL.fullmatch(cell))]
    is_mixed = len({mark for *_, mark in decimals}) > 1
    certain = {(at, mark) for _, at, cell, mark in decimals if not _MAY_BE_THOUSANDS.fullmatch(cell)}
    for number, at, cell, mark in decimals:
        if is_mixed and (at, mark) not in certain:
            raise ValueError(f"line {number} has {cell!r}, whose mark may part thousands. Save it as a plain number")
        rows[number][at] = cell.replace(",", ".")


def parse(text: str) -> Table:
    """Raises `ValueError` where the table is ambiguous. Cells keep their apostrophes."""
    lines = list(io.StringIO(text, newline=""))
    delimiter = _delimiter(lines[:_FIRST_LINES])
    # A monitor's header is no CSV, so its quotes must not be parsed.
    above = next((at for at, line in enumerate(lines[:_FIRST_LINES], 1) if re.search(r"#\W*{.*t_start", line)), 0)
    reader = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True)
    try:
        rows = {above + reader.line_num: cells for cells in reader if "".join(cells).strip()}  # noqa: B035
    except csv.Error as error:
        raise ValueError(f"line {above + reader.line_num} is not CSV ({error})") from None
    if not rows:
        return Table(text, [], {}, is_ended=True)

    first = list(itertools.islice(rows, _FIRST_LINES))
    wordy = itertools.takewhile(lambda number: not any(map(_NUMBER.fullmatch, rows[number])), first)
    names_at = max(wordy, key=lambda number: _width(rows[number]), default=first[0])
    names = rows[names_at][: _width(rows[names_at])]
    rows = {number: cells for number, cells in rows.items() if number > names_at}
    if all(name != name.rstrip() for name in names[:-1] or names):
        rows = {number: [cell.strip() for cell in cells] for number, cells in rows.items()}
    if delimiter != ",":
        _use_decimal_points(rows)
    is_ended = max(rows, default=names_at) < len(lines) or text.endswith(("\n", "\r"))
    return Table("".join(lines[: names_at - 1]), [name.strip() for name in names], rows, is_ended)


def check_widths(table: Table) -> None:
    for number, cells in table.rows.items():
        if len(cells) > len(table.names) and _width(cells) > len(table.names):
            raise ValueError(f"line {number} has more cells than the {len(table.names)} columns that have names")


def text_of(path: str | os.PathLike) -> str:
    try:
        # A crash can leave zeros where the last rows were to go.
        return Path(path).read_bytes().decode("utf-8-sig").rstrip("\0")
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text. Save it as CSV in UTF-8") from None
