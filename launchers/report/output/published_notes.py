"""Where a report's published scores come from, and why some cells have none."""

import re
from collections.abc import Iterator

from launchers.report.findings import Findings
from launchers.report.published.matching import Comparison
from launchers.report.reading.result import grouped

_NEWER_PHYSICS = {
    "today's MuJoCo, and the published ones on mujoco-py": (
        r"(HalfCheetah|Hopper|Inverted(Double)?Pendulum|Reacher|Swimmer|Walker2d|FetchReach)-v"
    ),
    "gymnasium's Box2D envs, and the published ones on gym's": r"LunarLander|BipedalWalker",
}


def _comparisons(findings: Findings) -> list[tuple[str, str, Comparison]]:
    return [
        (column.label, env_id, cell.published)
        for column in findings.columns
        for env_id, cell in sorted(column.cells.items())
        if cell.published is not None
    ]


def method(findings: Findings) -> Iterator[str]:
    for source in dict.fromkeys(found.score.source for *_, found in _comparisons(findings) if found.score):
        yield (
            f"Published by {source.name} ({source.where}): {source.metric}, ± {source.spread}, and in brackets the "
            "seeds. The algorithm, env and steps are the same as ours, but the hyperparameters are not compared."
        )


def warnings(findings: Findings) -> Iterator[str]:
    comparisons = _comparisons(findings)
    lacking = [(label, env_id, found) for label, env_id, found in comparisons if not found.score]
    for (label, misses), own in grouped(lacking, lambda cell: (cell[0], tuple(cell[2].misses))).items():
        env_ids = ", ".join(env_id for _, env_id, _ in own)
        yield ". ".join([f"{label} has no published score on {env_ids}", *misses]) + "."
    compared = sorted({env_id for _, env_id, found in comparisons if found.score or found.curve})
    for physics, pattern in _NEWER_PHYSICS.items():
        if changed := [env_id for env_id in compared if re.match(pattern, env_id)]:
            yield f"The physics differs on {', '.join(changed)}: our runs are on {physics}."
