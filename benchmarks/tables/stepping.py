"""Stepping Breakout with each library and each protocol, and stepping cheap envs."""

import multiprocessing
import time

import numpy as np

from benchmarks import work
from benchmarks.measure import CORES, ours, theirs
from benchmarks.table import Row, Table
from benchmarks.tables import games

THREADS = min(CORES, work.ENVS)


def emulate(steps: int) -> float:
    from ale_py import ALEInterface, roms

    ale = ALEInterface()
    ale.setFloat("repeat_action_probability", 0.0)
    ale.loadROM(str(roms.get_rom_path("breakout")))
    plan, seconds = np.random.default_rng(0).choice([0, 1, 3, 4], steps).tolist(), 0.0
    for action in plan:
        start = time.perf_counter()
        for _ in range(4):
            ale.act(action)
        seconds += time.perf_counter() - start
        if ale.game_over():
            ale.reset_game()
    return steps / seconds


def bare_emulators() -> float:
    """Four frames a step on each core, and nothing else: no screens, and resets not counted."""
    with multiprocessing.Pool(THREADS) as pool:
        return sum(pool.map(emulate, [4000] * THREADS))


def ale(steps: int) -> None:
    from ale_py.vector_env import AtariVectorEnv

    settings = dict(episodic_life=True, repeat_action_probability=0.0, num_threads=THREADS)
    work.stepping(AtariVectorEnv("breakout", work.ENVS, **settings), steps)


def sb3(steps: int) -> None:
    work.stepping(work.sb3_breakout(), steps)


def protocol(name: str) -> None:
    from baselines_compat.cmd_util import make_atari_env

    work.stepping(make_atari_env(work.BREAKOUT, work.ENVS, 0, protocol=name), 500)


def cartpoles(kind: str) -> None:
    from baselines_compat import cmd_util

    work.stepping(cmd_util.make_vec_env("CartPole-v1", 64, 0, vec_env_cls=getattr(cmd_util, kind)), 1500, 64)


def sb3_cartpoles() -> None:
    from stable_baselines3.common.env_util import make_vec_env
    from stable_baselines3.common.vec_env import SubprocVecEnv

    env = make_vec_env("CartPole-v1", 64, 0, vec_env_cls=SubprocVecEnv, vec_env_kwargs={"start_method": "fork"})
    work.stepping(env, 300, 64)


def tables():
    from baselines_compat.atari import PROTOCOLS

    libraries = {
        "Bare emulators, with no screens or resets": theirs(bare_emulators),
        "`make_atari_env`": ours(games.make_atari_env, "Breakout", 1000),
        "ale-py's `AtariVectorEnv`": theirs(ale, 500),
        "stable-baselines3": theirs(sb3, 500),
    }
    peer = theirs(games.envpool, "Breakout", 1000)
    yield Table("Stepping eight Breakouts", "EnvPool", [Row(*row, peer) for row in libraries.items()])
    yield Table("Protocols", "", [Row(name, ours(protocol, name)) for name in PROTOCOLS])
    peer = theirs(sb3_cartpoles)
    rows = [Row(kind, ours(cartpoles, kind), peer) for kind in ("DummyVecEnv", "SubprocVecEnv")]
    yield Table("Stepping 64 CartPoles", "stable-baselines3's workers", rows)
