"""Time this project beside its peers, in interleaved rounds, and print the ratios. Use a quiet machine."""

import argparse
import contextlib
import csv
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from baselines_compat.atari import PROTOCOLS

HERE = Path(__file__).parent
CORES = len(os.sched_getaffinity(0))
OLD_SCRIPTS = {
    **{"PPO2": 6400, "PPO1": 6400, "A2C": 5000, "DQN": 4000, "TRPO": 6144},
    **{"ACER": 4000, "ACKTR": 8000, "GAIL": 4096, "pretrain": 175_000},
    **{"SAC": 2000, "TD3": 2000, "DDPG": 2000, "HER-bits": 4000, "PPO2-Breakout": 3072},
}
GAMES = ("Breakout", "Pong", "Qbert", "Seaquest", "BeamRider")
DQN_BATCH = 512  # The steps between its rows of progress.
DQN = (
    f"--algo dqn --optimizer adam --buffer-size 20000 --learning-starts 0 --report-every {DQN_BATCH} "
    "--exploration-initial-eps 0.1"
).split()
peak_bytes: dict[str, int] = {}


class Table(NamedTuple):
    """The other rows are compared with each of the first `bases`."""

    rows: dict[str, Callable[[], float]]
    bases: int = 1
    unit: str = "steps/s"


def figure(*command: object) -> float:
    done = subprocess.run([*map(str, command)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return float(done.stdout.split()[-1])


def script(python: str, name: str, *args: object) -> float:
    return figure(python, HERE / name, *args)


def on_cores(count: int, case: str, spread: bool = False) -> float:
    """One of our cases on `count` cores: as one process that has them all, or spread over a rank for each."""
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))[:count]]
    if len(cores) < count:
        sys.exit(f"This table needs {count} cores.")
    command = [sys.executable, "-m", "baselines_compat", *(["--spread"] if spread else []), HERE / "cases.py", case]
    if not spread:
        return figure("taskset", "-c", ",".join(cores), *command)
    ranks = [word for core in cores for word in (":", "-n", 1, "taskset", "-c", core, *command)]
    return figure("mpirun", *ranks[1:])


def launcher(name: str, ranks: int, batch: int, updates: int, *flags: str) -> float:
    """Steps per second after the first update. Also notes the job's memory, as its proportional set size."""
    with tempfile.TemporaryDirectory() as folder:
        mpirun = ["mpirun", "-n", str(ranks)] if ranks > 1 else []
        command = [sys.executable, "-m", f"launchers.{name}", "--num-timesteps", str((updates + 1) * batch), *flags]
        job = psutil.Popen([*mpirun, *command, "--log-dir", folder], stdout=subprocess.DEVNULL)
        label = f"{name}, {ranks} ranks, {updates + 1} updates of {batch} steps"
        while job.poll() is None:
            with contextlib.suppress(psutil.Error):
                used = sum(process.memory_full_info().pss for process in [job, *job.children(recursive=True)])
                peak_bytes[label] = max(used, peak_bytes.get(label, 0))
                job.wait(4)
        with open(Path(folder, "progress.csv")) as file:
            seconds = [float(row["time_elapsed"]) for row in csv.DictReader(file)]
    return updates * batch / (seconds[updates] - seconds[0])


def over_games(measure: Callable[..., float]) -> float:
    return statistics.geometric_mean(map(measure, GAMES))


def tables(peers: str, old: str | None, updates: int) -> dict[str, Table]:
    ours, theirs = (partial(partial, script, python, "cases.py") for python in (sys.executable, peers))
    best = max(n for n in (1, 2, 4, 8) if n <= CORES)

    def launched(name: str, batch: int, ranks: set[int], *flags: str, note: str = "") -> dict[str, Callable[[], float]]:
        return {f"{name}, -n {n}{note}": partial(launcher, name, n, batch, updates, *flags) for n in sorted(ranks)}

    stepping = {
        "EnvPool": theirs("envpool_stepping"),
        "stable-baselines3": theirs("sb3_stepping"),
        "bare emulators": theirs("bare_emulators"),
        "ale-py's AtariVectorEnv": theirs("ale_stepping"),
        "make_atari_env": ours("our_stepping"),
    }
    games = {"EnvPool": theirs("envpool_stepping"), "make_atari_env": ours("our_stepping")}
    atari = {"stable-baselines3": theirs("sb3_atari", updates)}
    dqn = {"stable-baselines3": theirs("sb3_dqn", updates * DQN_BATCH)}
    cartpoles = {
        "stable-baselines3": theirs("sb3_cartpoles"),
        **{kind: ours("our_cartpoles", kind) for kind in ("DummyVecEnv", "SubprocVecEnv")},
    }
    mujoco = {
        "stable-baselines3": theirs("sb3_mujoco", updates),
        "the same on one thread": theirs("sb3_mujoco", updates, 1),
    }
    in_process = launched("run_mujoco", 2048, {1, best}, "--workers", "0", note=", --workers 0")
    sizes = {"8 envs": (8, 500), "80 envs": (80, 100), "10 times the steps": (8, 5000)}
    growth = {
        "8 envs": partial(launcher, "run_atari", best, 1024, updates),
        "80 envs": partial(launcher, "run_atari", best, 10240, 1, "--num-envs", "80"),
        "10 times the steps": partial(launcher, "run_atari", best, 1024, 10 * updates),
    }
    slow_envs = {
        "one core": partial(on_cores, 1, "our_slow_envs"),
        "two ranks of one core": partial(on_cores, 2, "our_slow_envs", spread=True),
    }
    breakouts = {
        "unspread": partial(on_cores, 2, "our_step_milliseconds"),
        "two ranks of one core": partial(on_cores, 2, "our_step_milliseconds", spread=True),
    }
    every = {
        "stepping": Table(stepping, bases=3),
        "games": Table({name: partial(over_games, measure) for name, measure in games.items()}),
        "training": Table(atari | launched("run_atari", 1024, {1, best, 8})),
        "dqn": Table(dqn | launched("run_atari", DQN_BATCH, {1, best}, *DQN)),
        **{
            f"small-{name}": Table({"stable-baselines3": theirs("sb3_small", name), name: ours("our_small", name)})
            for name in ("SAC", "TD3", "DQN", "PPO2")
        },
        "protocols": Table({name: ours("our_protocol", name) for name in PROTOCOLS}),
        "cartpoles": Table(cartpoles, bases=2),
        "mujoco": Table(mujoco | launched("run_mujoco", 2048, {1, best}) | in_process, bases=2),
        "start": Table({"8 Atari envs": ours("our_start")}, bases=0, unit="seconds"),
        "stepping-scale": Table({name: ours("our_stepping", "Breakout", *size) for name, size in sizes.items()}),
        "training-scale": Table(growth),
        "replay-scale": Table({f"{size:,} transitions": ours("our_replay", size) for size in (20_000, 200_000)}),
        "spread": Table(slow_envs),
        "spread-breakout": Table(breakouts, unit="ms a step of eight"),
    }
    for case, steps in OLD_SCRIPTS.items() if old else ():
        stacks = {"old stack": str(old), "baselines-compat": sys.executable}
        every[case] = Table({name: partial(script, stacks[name], "old_script.py", case, steps) for name in stacks})
    return every


def summary(values: Sequence[float], form: str) -> str:
    return f"{statistics.median(values):{form}} ({min(values):{form}}–{max(values):{form}})"


def report(title: str, table: Table, rounds: int) -> None:
    measured = list(zip(*([measure() for measure in table.rows.values()] for _ in range(rounds)), strict=True))
    heads = [title, table.unit, *(f"× {name}" for name in list(table.rows)[: table.bases])]
    print(f"\n| {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) - 1)}")
    for name, own in zip(table.rows, measured, strict=True):
        cells = [name, summary(own, ",.0f" if table.unit == "steps/s" else ".2f")]
        for base in measured[: table.bases]:
            cells.append("" if base is own else summary([a / b for a, b in zip(own, base, strict=True)], ".2f"))
        print(f"| {' | '.join(cells)} |", flush=True)


def hardware() -> str:
    info = Path("/proc/cpuinfo").read_text()
    cpu = found[1] if (found := re.search(r"model name\s*: (.*)", info)) else platform.machine()
    vectors = "".join([f" with {name.upper()}" for name in ("avx512", "avx2") if name in info][:1])
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    gpus = subprocess.run(query, capture_output=True, text=True).stdout.splitlines() if shutil.which(query[0]) else []
    return ", ".join([cpu + vectors, f"{CORES} cores", *gpus])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"some of: {', '.join(tables('', 'old', 1))}")
    parser.add_argument("--peers", default=sys.executable, help="the Python that has the peers")
    parser.add_argument("--old", help="the Python that has the old stack, for the tables named after algorithms")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--updates", type=int, default=3, help="updates timed in each training")
    args = parser.parse_args()
    known = tables(args.peers, args.old, args.updates)
    if unknown := set(args.tables) - set(known):
        parser.error(f"there is no table {unknown.pop()}, or it needs --old")
    print(f"{hardware()}. Medians and ranges of {args.rounds} interleaved rounds.")
    for title in args.tables or known:
        report(title, known[title], args.rounds)
    for label, used in peak_bytes.items():
        print(f"Memory of {label}: {used / 1e9:.2f} GB")


if __name__ == "__main__":
    main()
