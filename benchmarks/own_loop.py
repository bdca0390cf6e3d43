"""Time the cases of `own_loop_cases.py` on each stack in turn: `own_loop.py [--old PYTHON] [WORD...]`."""

import argparse
import contextlib
import math
import statistics
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

CASES = Path(__file__).with_name("own_loop_cases.py")


def microseconds(stack: subprocess.Popen, case: str) -> float:
    print(case, file=stack.stdin, flush=True)
    return float(stack.stdout.readline())


def report(old: str | None, rounds: int = 5, words: Sequence[str] = ("",)) -> None:
    """A row for each case that has one of the words in its name."""
    commands = {"here": [sys.executable, CASES], "gymnasium, or no era": [sys.executable, "-Wignore", CASES, "--today"]}
    if old:
        commands["old stack"] = [old, "-Wignore", CASES]
    heads = ["Own loop", "µs", *(f"× {name}" for name in list(commands)[1:])]
    print(f"\n| {' | '.join(heads)} |\n|---|{'--:|' * len(commands)}")
    with contextlib.ExitStack() as running:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        stacks = [running.enter_context(subprocess.Popen(command, **pipes)) for command in commands.values()]
        cases, *_ = [stack.stdout.readline().strip().split("\t") for stack in stacks]
        for case in (case for case in cases if any(word in case for word in words)):
            ours, *peers = zip(*([microseconds(stack, case) for stack in stacks] for _ in range(rounds)), strict=True)
            ratios = [statistics.median(a / b for a, b in zip(peer, ours, strict=True)) for peer in peers]
            cells = ["" if math.isnan(figure) else f"{figure:,.2f}" for figure in (statistics.median(ours), *ratios)]
            print(f"| {case} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], help="time only the cases with one of these in their names")
    parser.add_argument("--old", help="the Python that has the old stack")
    parser.add_argument("--rounds", type=int, default=5)
    args = parser.parse_args()
    report(args.old, args.rounds, args.words)
