"""The time of a report from the logs, on generated runs, beside that of pandas for merely reading their monitors.

python benchmarks/report.py FOLDER [--episode-steps N]
"""

import argparse
import dataclasses
import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas

from baselines_compat.atari import Protocol
from baselines_compat.logs import description
from launchers.presets.games import RANDOM_AND_HUMAN

STEPS, ENVS, SEEDS = 10_000_000, 8, 5
STRENGTHS = {"a2c": 0.5, "dqn": 0.8, "ppo": 1.1}


def write_run(folder: Path, game: str, algo: str, seed: int, level: float, episode_steps: int) -> None:
    stream, env_id = np.random.default_rng(int(level * 1e9)), f"{game}NoFrameskip-v4"
    checkpoint = folder / "checkpoints" / f"{STEPS:012d}"
    checkpoint.mkdir(parents=True)
    (checkpoint / "manifest.zip").touch()
    settings = {"launcher": "run_atari", "env": env_id, "seed": seed, "num_timesteps": STEPS, "algo": algo}
    settings |= {"protocol": "deepmind"} | dataclasses.asdict(Protocol())
    description.write(folder, description.Description(settings, {}))
    random, human = RANDOM_AND_HUMAN[game]
    for env in range(ENVS):
        lengths = stream.integers(episode_steps // 2, episode_steps * 3 // 2, STEPS // ENVS // episode_steps)
        done = lengths.cumsum() * ENVS / STEPS
        returns = random + (human - random) * level * (1 - np.exp(-3 * done)) * stream.gamma(4, 0.25, len(done))
        rows = zip(returns.round().tolist(), lengths.tolist(), (done * 1e4).round(6).tolist(), strict=True)
        header = json.dumps({"t_start": 1.7e9, "env_id": env_id})
        text = f"#{header}\nr,l,t\r\n" + "".join(f"{score},{length},{seconds}\r\n" for score, length, seconds in rows)
        (folder / f"{env}.monitor.csv").write_bytes(text.encode())


def generate(top: Path, episode_steps: int) -> None:
    stream = np.random.default_rng(0)
    for game in RANDOM_AND_HUMAN:
        ease = stream.lognormal(0, 1)
        for algo, strength in STRENGTHS.items():
            for seed, luck in enumerate(stream.lognormal(stream.normal(0, 0.3), 0.25, SEEDS)):
                write_run(top / f"{game}-{algo}-{seed}", game, algo, seed, ease * strength * luck, episode_steps)


def seconds_of_report(*arguments: object) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "launchers.report", "--scores", "training", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="the runs are generated here, once")
    parser.add_argument("--episode-steps", type=int, default=1000, help="the mean length of an episode")
    args = parser.parse_args()
    runs = args.folder / f"runs-{args.episode_steps}"
    if not runs.exists():
        generate(runs, args.episode_steps)
    began = time.perf_counter()
    episodes = sum(len(pandas.read_csv(path, skiprows=1)) for path in runs.glob("*/*.monitor.csv"))
    peer = time.perf_counter() - began
    print(f"pandas reads {episodes:,} episodes in {peer:.1f} s")
    for name, flags in (("table", []), ("table and figures", ["--figures", args.folder / "figures"])):
        seconds = seconds_of_report(runs, *flags)
        print(f"{name}: {seconds:.1f} s, which is {seconds / peer:.1f} times that")


if __name__ == "__main__":
    main()
