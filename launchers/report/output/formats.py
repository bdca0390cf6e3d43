"""A report as text, Markdown, LaTeX, CSV or JSON. Each has the warnings, so that none is lost on the way."""

import json
import math
import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from tabulate import tabulate

from baselines_compat.logs import tables
from launchers.presets.games import family_of, game_of
from launchers.report import aggregates
from launchers.report.aggregates import Estimate
from launchers.report.findings import Cell, Column, Findings
from launchers.report.published.sources import Score
from launchers.report.reading.selection import LeftOut

VERSION = 1
TITLES = {"median": "Median", "mean": "Mean", "iqm": "IQM"}
_ROWS_ON_A_PAGE = 35
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$", "−": "$-$"}
_LATEX |= {sign: f"\\{sign}" for sign in "&%$#_{}"} | {sign: f"${sign}$" for sign in "<>|"} | {"[": "{[}", "]": "{]}"}


@dataclass
class Report:
    findings: Findings
    flags: dict[str, Any]
    method: list[str]
    warnings: list[str]
    left_out: LeftOut


def _decimals(size: float) -> int:
    """Three significant digits, and every digit of a whole number."""
    return min(max(2 - math.floor(math.log10(size or 1)), 0), 6)


def _number(value: float, decimals: int) -> str:
    return f"{value:,.{decimals}f}".replace("-", "−")


def _cell(cell: Cell | None, decimals: int) -> str:
    if cell is None:
        return ""
    spread = "" if cell.deviation is None else f" ± {_number(cell.deviation, decimals)}"
    return f"{_number(cell.mean, decimals)}{spread} ({len(cell.results)})"


def _estimate(estimate: Estimate | None) -> str:
    if estimate is None:
        return ""
    value, *interval = (_number(number, 3) for number in estimate if number is not None)
    return f"{value} [{', '.join(interval)}]" if interval else value


def _steps(column: Column) -> str:
    return " to ".join(f"{steps:,}" for steps in dict.fromkeys(column.step_range or [column.steps]))


def _published(found: Score | None, decimals: int) -> str:
    if found is None:
        return ""
    return f"{_number(found.score, decimals)} ± {_number(found.spread, decimals)} ({found.source.seeds})"


def _table_columns(column: Column, decimals: dict[str, int]) -> Iterator[list[str]]:
    """A setting's column from top to bottom, and that of its published scores. `decimals` has each env's."""
    cells = [_cell(column.cells.get(env_id), count) for env_id, count in decimals.items()]
    totals = [_estimate(column.aggregates.get(name)) for name in aggregates.NAMES]
    yield [column.label, column.source, _steps(column), *cells, *totals]
    if published := column.published:
        sources = ", ".join(dict.fromkeys(found.source.name for found in published.values()))
        cells = [_published(published.get(env_id), count) for env_id, count in decimals.items()]
        yield ["published", sources, f"{column.steps:,}", *cells, *[""] * len(totals)]


def _blocks(findings: Findings) -> list[list[list[str]]]:
    """The rows of the table, between the rules that part them."""
    decimals = {
        env_id: _decimals(max(abs(column.cells[env_id].mean) for column in findings.columns if env_id in column.cells))
        for env_id in findings.env_ids
    }
    over = f"{len(findings.games)} game{'s' * (len(findings.games) > 1)}"
    names = ["", "Scores from", "Steps", *decimals, *(f"{TITLES[name]} over {over}" for name in aggregates.NAMES)]
    columns = [words for column in findings.columns for words in _table_columns(column, decimals)]
    head, source, steps, *rows = map(list, zip(names, *columns, strict=True))
    envs, totals = rows[: len(decimals)], rows[len(decimals) :]
    return [[head], [source, steps], envs] + [totals] * bool(findings.games)


def _tabulated(findings: Findings, style: str, escaped: Callable[[str], str]) -> str:
    head, *rows = [list(map(escaped, row)) for block in _blocks(findings) for row in block]
    return tabulate(rows, head, style, disable_numparse=True, colalign=["left"] + ["right"] * (len(head) - 1))


def text(report: Report) -> str:
    lines = [textwrap.fill(line, 120) for line in report.method]
    warnings = ["", "Warnings:", *(f"- {line}" for line in report.warnings)] if report.warnings else []
    return "\n".join([_tabulated(report.findings, "simple", str), "", *lines, *warnings]) + "\n"


def _markdown_text(words: str) -> str:
    return re.sub(r"[\\`*|<$]|\[(?![−\d])|\b_|_\b", r"\\\g<0>", " ".join(words.splitlines()))


def markdown(report: Report) -> str:
    method = _markdown_text(" ".join(report.method))
    warnings = "\n".join(f"- {_markdown_text(line)}" for line in report.warnings)
    return "\n\n".join(filter(None, [_tabulated(report.findings, "pipe", _markdown_text), method, warnings])) + "\n"


def _latex_text(words: str) -> str:
    return "".join(_LATEX.get(sign, sign) for sign in " ".join(words.splitlines()))


def latex(report: Report) -> str:
    """The warnings are comments, since they are for the author."""
    env_ids, caption = report.findings.env_ids, list(report.method)
    names = {}
    if len(families := {family_of(env_id) for env_id in env_ids if game_of(env_id)}) == 1:
        names = {env_id: game_of(env_id) for env_id in env_ids}
        caption.append(f"The games' ids are {families.pop()}.")
    table = _blocks(report.findings)
    blocks = [
        "\n".join(" & ".join(_latex_text(names.get(words) or words) for words in row) + r" \\" for row in block)
        for block in table
    ]
    lines = [
        "% Needs \\usepackage{booktabs}.",
        *(f"% Warning: {' '.join(line.splitlines())}" for line in report.warnings),
        r"\begin{table}",
        r"\centering",
        r"\setlength{\tabcolsep}{4pt}",
        r"\linespread{0.8}\scriptsize" if len(env_ids) > _ROWS_ON_A_PAGE else r"\small",
        rf"\caption{{{_latex_text(' '.join(caption))}}}",
        r"\smallskip",
        rf"\begin{{tabular}}{{l{'r' * (len(table[0][0]) - 1)}}}",
        r"\toprule",
        "\n\\midrule\n".join(blocks),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def csv(report: Report) -> str:
    """One number a row, in full precision."""
    names = "kind setting scores_from steps env value standard_deviation low high runs note".split()
    rows: list[dict[str, Any]] = []
    for column in report.findings.columns:
        own = {"setting": column.label, "scores_from": column.source, "steps": column.steps}
        for env_id, cell in sorted(column.cells.items()):
            numbers = {"value": cell.mean, "standard_deviation": cell.deviation, "runs": len(cell.results)}
            rows.append(own | {"kind": "score", "env": env_id} | numbers)
        for env_id, (source, score, spread) in sorted(column.published.items()):
            figures = {"value": score, "low": score - spread, "high": score + spread, "runs": source.seeds}
            rows.append(own | {"kind": "published", "scores_from": source.name, "env": env_id} | figures)
        runs = sum(map(len, column.normalized))
        rows += [
            own | {"kind": name, "runs": runs} | estimate._asdict() for name, estimate in column.aggregates.items()
        ]
    rows += [{"kind": "method", "note": line} for line in report.method]
    rows += [{"kind": "warning", "note": line} for line in report.warnings]
    return tables.line(names) + "".join(tables.line(map(row.get, names)) for row in rows)


def _published_data(found: Score | None) -> dict[str, Any] | None:
    if found is None:
        return None
    source = found.source
    about = {"source": source.name, "where": source.where, "metric": source.metric, "spread_is": source.spread}
    return {"score": found.score, "spread": found.spread, "seeds": source.seeds} | about


def _cell_data(cell: Cell) -> dict[str, Any]:
    names = ("seed", "steps", "episodes", "score")
    runs = [{"folder": str(run.folder)} | {name: getattr(run, name) for name in names} for run in cell.results]
    normalized = None if cell.normalized is None else float(cell.normalized.mean())
    data = {"mean": cell.mean, "standard_deviation": cell.deviation, "human_normalized": normalized, "runs": runs}
    return data | ({"published": _published_data(cell.published.score)} if cell.published else {})


def _column_data(column: Column) -> dict[str, Any]:
    return {
        "label": column.label,
        "scores_from": column.source,
        "steps": column.steps,
        "settings": column.results[0].settings,
        "envs": {env_id: _cell_data(cell) for env_id, cell in sorted(column.cells.items())},
        "aggregates": {name: estimate._asdict() for name, estimate in column.aggregates.items()},
    }


def as_json(report: Report) -> str:
    content = {
        "format": VERSION,
        "flags": report.flags,
        "method": report.method,
        "warnings": report.warnings,
        "left_out": {str(folder): reason for folder, reason in report.left_out.items()},
        "games": report.findings.games,
        "columns": list(map(_column_data, report.findings.columns)),
    }
    return json.dumps(content, indent=2) + "\n"


WRITERS = {"markdown": markdown, "latex": latex, "csv": csv, "json": as_json}
