"""Stepping ten Atari games beside EnvPool, in many short rounds."""

from benchmarks import work
from benchmarks.measure import CORES, ours, theirs
from benchmarks.table import Row, Table

GAMES = "Alien Amidar Assault Boxing Centipede Enduro Frostbite Krull Riverraid UpNDown".split()
STEPS = 100


def make_atari_env(game: str, steps: int, envs: int = work.ENVS) -> None:
    from baselines_compat import cmd_util

    work.stepping(cmd_util.VecFrameStack(cmd_util.make_atari_env(f"{game}NoFrameskip-v4", envs, 0), 4), steps, envs)


def envpool(game: str, steps: int) -> None:
    import envpool

    settings = dict(episodic_life=True, reward_clip=True, repeat_action_probability=0.0)
    threads = min(CORES, work.ENVS)
    work.stepping(envpool.make(f"{game}-v5", "gymnasium", num_envs=work.ENVS, num_threads=threads, **settings), steps)


def tables():
    rows = [Row(game, ours(make_atari_env, game, STEPS), theirs(envpool, game, STEPS)) for game in GAMES]
    yield Table("Stepping eight envs", "EnvPool", rows, rounds=20, mean_at_least=1.2)
