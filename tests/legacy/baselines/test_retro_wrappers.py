"""baselines' wrappers for console games, and its command on the free one."""

import gym
import numpy as np
import pytest
from baselines import run
from baselines.common import retro_wrappers

from tests import helpers

GAME = "Airstriker-Genesis"


class Echo(gym.Env):
    """Each action is its own reward, and fills the next frame."""

    observation_space = gym.spaces.Box(0, 255, (4, 6, 3), np.uint8)
    action_space = gym.spaces.MultiBinary(12)

    def reset(self):
        return np.zeros((4, 6, 3), np.uint8)

    def step(self, action):
        return np.full((4, 6, 3), abs(action), np.uint8), action, False, {}


@pytest.mark.parametrize(("stickprob", "rewards"), [(0, [4, 40]), (1, [4, 31])])
def test_an_action_sticks_only_for_the_first_frame(stickprob, rewards):
    env = retro_wrappers.StochasticFrameSkip(Echo(), 4, stickprob)
    for _ in range(2):
        env.reset()
        assert [env.step(action)[1] for action in (1, 10)] == rewards


def test_only_new_ground_is_rewarded():
    env = retro_wrappers.AllowBacktracking(Echo())
    assert [env.step(move)[1] for move in (3, -2, 1, 4)] == [3, 0, 0, 3]


def test_sonics_moves():
    env = retro_wrappers.SonicDiscretizer(Echo())
    pressed = [np.flatnonzero(env.action(move)).tolist() for move in range(env.action_space.n)]
    assert pressed == [[6], [7], [5, 6], [5, 7], [5], [0, 5], [0]]


def test_frames():
    env = retro_wrappers.PartialFrameStack(retro_wrappers.Downsample(Echo(), 2), 3)
    assert env.reset().shape == env.observation_space.shape == (2, 3, 5)
    assert [env.step(shade)[0][0, 0].tolist() for shade in (5, 9)] == [[0, 0, 5, 5, 5], [0, 5, 9, 9, 9]]
    assert retro_wrappers.Rgb2gray(Echo()).step(7)[0].tolist() == [[[7]] * 6] * 4


def test_every_second_episode_is_recorded(tmp_path):
    with retro_wrappers.MovieRecord(retro_wrappers.make_retro(game=GAME), str(tmp_path), 2) as env:
        for _ in range(4):
            env.reset()
    assert len(list(tmp_path.glob(f"{GAME}-Level1-*.bk2"))) == 2


def test_the_command_trains_with_ataris_settings(tmp_path, capsys):
    flags = f"--env={GAME} --gamestate=Level1 --num_env=2 --nsteps=8 --num_timesteps=16 --log_path={tmp_path}"
    model = run.main(flags.split())
    assert model.step(np.zeros((2, 84, 84, 4), np.float32))[0].max() < 126
    assert "'cliprange': 0.1" in capsys.readouterr().out
    assert len((tmp_path / "progress.csv").read_text().splitlines()) == 2


def test_what_is_missing_is_named():
    with pytest.raises(FileNotFoundError, match="retro.import"):
        retro_wrappers.make_retro(game="SonicTheHedgehog-Genesis")
    with pytest.raises(FileNotFoundError, match="but only .'Level1'"):
        retro_wrappers.make_retro(game=GAME, state="Level9")


def test_a_script_of_today_keeps_stable_retro():
    script = "import retro; print(retro.RetroEnv.__module__)"
    assert helpers.run("-W", "ignore", "-c", script, env={"BASELINES_COMPAT_ERA": ""}) == "stable_retro.retro_env\n"
