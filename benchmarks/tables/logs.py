"""Writing and reading logs, beside the old stack."""

import os
import tempfile
from functools import partial

import numpy as np

from benchmarks.measure import old, ours, serve
from benchmarks.table import Table, task_rows

FORMATS = {f"A row of 20 values, to {name}": name for name in ("log", "csv", "json", "tensorboard")}
EPISODES = {f"`load_results`, {count:,} episodes": count for count in (800, 400_000)}
TASKS = (*FORMATS, "`logkv_mean`", "An episode through `Monitor`", *EPISODES, "`read_csv`, 20,000 rows")


def write_monitors(folder: str, episodes: int) -> str:
    os.mkdir(folder)
    for env in range(8):
        scores = np.random.RandomState(env).rand(episodes // 8).round(6).tolist()
        with open(os.path.join(folder, f"{env}.monitor.csv"), "w", newline="") as file:
            file.write('#{"t_start": 1700000000.0, "env_id": "CartPole-v1"}\nr,l,t\r\n')
            file.writelines(f"{score},200,{at + score:.6f}\r\n" for at, score in enumerate(scores))
    return folder


def use() -> None:
    import gym
    from stable_baselines import bench, logger

    class Brief(gym.Env):
        def reset(self):
            return 0

        def step(self, action):
            return 0, 1.0, True, {}

    def log_row(log) -> None:
        for key, value in row.items():
            log.logkv(key, value)
        log.dumpkvs()

    row = {f"value_{at}": value for at, value in enumerate(np.random.rand(20).tolist())}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        logs = [logger.Logger(name, [logger.make_output_format(name, name)]) for name in FORMATS.values()]
        env = bench.Monitor(Brief(), "brief")
        with open("long.csv", "w") as file:
            file.write(",".join(row) + "\n" + (",".join(map(str, row.values())) + "\n") * 20_000)
        work = (
            *(partial(log_row, log) for log in logs),
            partial(logger.logkv_mean, "loss", 0.5),
            lambda: (env.reset(), env.step(0)),
            *(partial(bench.load_results, write_monitors(str(count), count)) for count in EPISODES.values()),
            partial(logger.read_csv, "long.csv"),
        )
        serve({task: work[at] for at, task in enumerate(TASKS)})


def tables():
    yield Table("Logs", "The old stack", task_rows(TASKS, ours(use), old(use)), "ms of CPU")
