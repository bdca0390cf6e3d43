"""A report on 855 generated runs of ten million steps, beside pandas merely reading their monitors."""

import dataclasses
import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import output, seconds
from benchmarks.table import Row, Table
from launchers.presets.games import RANDOM_AND_HUMAN

STEPS, ENVS, SEEDS, EPISODE_STEPS = 10_000_000, 8, 5, 1000
STRENGTHS = {"a2c": 0.5, "dqn": 0.8, "ppo": 1.1}


def write_run(folder: Path, game: str, algo: str, seed: int, level: float) -> None:
    from baselines_compat.atari import Protocol
    from baselines_compat.logs import description

    stream, env_id = np.random.default_rng(int(level * 1e9)), f"{game}NoFrameskip-v4"
    checkpoint = folder / "checkpoints" / f"{STEPS:012d}"
    checkpoint.mkdir(parents=True)
    (checkpoint / "manifest.zip").touch()
    settings = {"launcher": "run_atari", "env": env_id, "seed": seed, "num_timesteps": STEPS, "algo": algo}
    settings |= {"protocol": "deepmind"} | dataclasses.asdict(Protocol())
    description.write(folder, description.Description(settings, {}))
    random, human = RANDOM_AND_HUMAN[game]
    for env in range(ENVS):
        lengths = stream.integers(EPISODE_STEPS // 2, EPISODE_STEPS * 3 // 2, STEPS // ENVS // EPISODE_STEPS)
        done = lengths.cumsum() * ENVS / STEPS
        returns = random + (human - random) * level * (1 - np.exp(-3 * done)) * stream.gamma(4, 0.25, len(done))
        rows = zip(returns.round().tolist(), lengths.tolist(), (done * 1e4).round(6).tolist(), strict=True)
        header = json.dumps({"t_start": 1.7e9, "env_id": env_id})
        text = f"#{header}\nr,l,t\r\n" + "".join(f"{score},{length},{seconds}\r\n" for score, length, seconds in rows)
        (folder / f"{env}.monitor.csv").write_bytes(text.encode())


def generate(top: Path) -> None:
    stream = np.random.default_rng(0)
    for game in RANDOM_AND_HUMAN:
        ease = stream.lognormal(0, 1)
        for algo, strength in STRENGTHS.items():
            for seed, luck in enumerate(stream.lognormal(stream.normal(0, 0.3), 0.25, SEEDS)):
                write_run(top / f"{game}-{algo}-{seed}", game, algo, seed, ease * strength * luck)


def read_with_pandas(runs: Path) -> None:
    import pandas

    for path in runs.glob("*/*.monitor.csv"):
        pandas.read_csv(path, skiprows=1)


def tables():
    with tempfile.TemporaryDirectory() as folder:
        generate(runs := Path(folder, "runs"))
        report = partial(partial, output, sys.executable, "-m", "launchers.report", "--scores", "training", runs)
        peer = partial(seconds, partial(read_with_pandas, runs))
        rows = [
            Row("The table", partial(seconds, report()), peer),
            Row("The table and its figures", partial(seconds, report("--figures", Path(folder, "figures"))), peer),
        ]
        yield Table("A report on 8.6 million episodes", "pandas", rows, "seconds")
