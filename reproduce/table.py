"""A cell's report as a row of Markdown."""

from reproduce.cells import Cell

HEADER = """\
| Cell | Steps | Each seed | Mean | Published | Source | Against its spread |
|---|--:|--:|--:|--:|---|---|"""


def shown(score: float) -> str:
    decimals = 0 if abs(score) >= 100 else 1 if abs(score) >= 10 else 2
    return f"{score:,.{decimals}f}".replace("-", "−")


def standing(mean: float, published: dict) -> str:
    if abs(mean - published["score"]) <= published["spread"]:
        return "within"
    return "above" if mean > published["score"] else "**below**"


def row(cell: Cell, report: dict) -> str:
    """`report` is the JSON of `launchers.report`."""
    (column,) = report["columns"]
    (found,) = column["envs"].values()
    scores = ", ".join(shown(run["score"]) for run in sorted(found["runs"], key=lambda run: int(run["seed"])))
    ours = [cell.name, f"{column['steps']:,}", scores, shown(found["mean"])]
    theirs = ["none", "", ""]
    if published := found["published"]:
        score = f"{shown(published['score'])} ± {shown(published['spread'])}"
        theirs = [score, published["source"], standing(found["mean"], published)]
    return f"| {' | '.join(ours + theirs)} |"
