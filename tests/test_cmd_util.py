import numpy as np
import pytest

from baselines_compat import cmd_util
from baselines_compat.logs import logger
from baselines_compat.support.errors import UserError

BREAKOUT = "BreakoutNoFrameskip-v4"


@pytest.mark.parametrize("start_method", [None, "fork", "spawn", "forkserver"])
def test_each_env_has_its_seed_and_monitor_file(tmp_path, start_method):
    logger.configure(tmp_path, [])
    with cmd_util.make_atari_env(BREAKOUT, 2, 7, start_index=3, start_method=start_method) as env:
        assert isinstance(env, cmd_util.SubprocVecEnv)
        streams = [stream.randint(10**6) for stream in env.get_attr("np_random")]
        assert env.envs[1].unwrapped.ale.lives() == 5
    from baselines_compat.envs import seeding

    assert streams == [seeding.np_random(seed)[0].randint(10**6) for seed in (10, 11)]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["3.monitor.csv", "4.monitor.csv"]


def test_one_env_stays_in_process():
    with cmd_util.make_atari_env(BREAKOUT, 1, 0) as env:
        assert isinstance(env, cmd_util.DummyVecEnv)
        assert env.reset().dtype == np.uint8


@pytest.mark.parametrize(
    ("env_id", "cause"),
    [
        ("BreakotNoFrameskip-v4", f"Did you mean {BREAKOUT}"),
        ("Breakout-v4", "skips frames"),
        ("Pong-ramNoFrameskip-v4", "memory"),
    ],
)
def test_unfit_ids_are_refused(env_id, cause):
    with pytest.raises(UserError, match=cause):
        cmd_util.make_atari_env(env_id, 2, 0)


def test_counts_may_have_an_exponent():
    assert cmd_util.atari_arg_parser().parse_args(["--num-timesteps", "1e7"]).num_timesteps == 10**7
    with pytest.raises(SystemExit):
        cmd_util.atari_arg_parser().parse_args(["--num-timesteps", "1.5"])
