"""Time this project beside its peers, in interleaved rounds, and print the ratios. Use a quiet machine."""

import argparse
import contextlib
import csv
import os
import platform
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

CASES = str(Path(__file__).with_name("cases.py"))
CORES = len(os.sched_getaffinity(0))
UPDATES = 4
peak_bytes: dict[str, int] = {}


def case(python: str, *args: object) -> float:
    done = subprocess.run([python, CASES, *map(str, args)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return float(done.stdout.split()[-1])


def launcher(name: str, ranks: int, batch: int) -> float:
    """Steps per second after the first update. Also notes the job's memory, as its proportional set size."""
    with tempfile.TemporaryDirectory() as folder:
        mpirun = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
        flags = ["--num-timesteps", str((UPDATES + 1) * batch), "--log-dir", folder]
        job = psutil.Popen([*mpirun, sys.executable, "-m", f"launchers.{name}", *flags], stdout=subprocess.DEVNULL)
        label = f"{name} on {ranks} ranks"
        while job.poll() is None:
            with contextlib.suppress(psutil.Error):
                used = sum(process.memory_full_info().pss for process in [job, *job.children(recursive=True)])
                peak_bytes[label] = max(used, peak_bytes.get(label, 0))
            time.sleep(3)
        with open(Path(folder, "progress.csv")) as file:
            seconds = [float(row["time_elapsed"]) for row in csv.DictReader(file)]
    return UPDATES * batch / (seconds[UPDATES] - seconds[0])


def tables(peers: str) -> dict[str, dict[str, Callable[[], float]]]:
    """Each table's first row is what the others are compared with."""
    ours, theirs = partial(partial, case, sys.executable), partial(partial, case, peers)
    rank_counts = sorted({1, 8, max(n for n in (1, 2, 4, 8) if n <= CORES)})
    return {
        "stepping": {
            "stable-baselines3 SubprocVecEnv": theirs("sb3_stepping"),
            "make_atari_env": ours("our_stepping"),
        },
        "training": {
            "stable-baselines3 PPO": theirs("sb3_atari", UPDATES),
            **{f"run_atari, mpirun -n {n}": partial(launcher, "run_atari", n, 1024) for n in rank_counts},
        },
    }


def report(title: str, rows: dict[str, Callable[[], float]], rounds: int) -> None:
    speeds = list(zip(*([measure() for measure in rows.values()] for _ in range(rounds)), strict=True))
    print(f"\n| {title} | steps/s | range | ratio | range |\n|---|--:|--:|--:|--:|")
    for name, own in zip(rows, speeds, strict=True):
        ratios = [speed / base for speed, base in zip(own, speeds[0], strict=True)]
        figures = f"{statistics.median(own):,.0f} | {min(own):,.0f}–{max(own):,.0f}"
        print(
            f"| {name} | {figures} | {statistics.median(ratios):.2f} | {min(ratios):.2f}–{max(ratios):.2f} |",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"some of: {', '.join(tables(''))}")
    parser.add_argument("--peers", default=sys.executable, help="the Python that has the peers")
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    known = tables(args.peers)
    if unknown := set(args.tables) - set(known):
        parser.error(f"there is no table {unknown.pop()}")
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    print(f"{cpu[1] if cpu else platform.machine()}, {CORES} cores. Medians of {args.rounds} interleaved rounds.")
    for title in args.tables or known:
        report(title, known[title], args.rounds)
    for label, used in peak_bytes.items():
        print(f"Memory of {label}: {used / 1e9:.1f} GB")


if __name__ == "__main__":
    main()
