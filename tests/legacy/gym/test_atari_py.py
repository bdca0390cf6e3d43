"""Where atari-py ended the process or overran a buffer, there is an error. A probe compares all the rest."""

import copy

import atari_py
import numpy as np
import pytest

from baselines_compat import envs
from baselines_compat.cmd_util import make_atari_env, make_atari_gymnasium
from baselines_compat.support.errors import UserError


def loaded(game):
    ale = atari_py.ALEInterface()
    ale.loadROM(atari_py.get_game_path(game))
    return ale


@pytest.fixture(scope="module")
def pong():
    return loaded("pong")


MISTAKES = {
    "no game yet": lambda ale: atari_py.ALEInterface().act(0),
    "none.bin is no ROM": lambda ale: loaded("none"),
    "joust.bin is no ROM": lambda ale: loaded("joust"),
    "test_atari_py.py is no ROM": lambda ale: ale.loadROM(__file__),
    "no setting 'speed'": lambda ale: ale.setInt(b"speed", 1),
    "must hold 100800 uint8": lambda ale: ale.getScreenRGB(np.zeros((210, 160), np.uint8)),
    "no state of pong": lambda ale: ale.decodeState(np.zeros(1001, np.uint8)),
    "no state to go back to": lambda ale: ale.loadState(),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_mistake_is_named(pong, message):
    with pytest.raises(UserError, match=message):
        MISTAKES[message](pong)


def test_a_state_passes_between_an_envs_emulator_and_atari_pys(pong):
    ale = envs.make("PongNoFrameskip-v4").unwrapped.ale
    for _ in range(99):
        ale.act(3)
    pong.restoreState(pong.decodeState(ale.encodeState(ale.cloneState())))
    assert np.array_equal(pong.getRAM(), ale.getRAM())
    assert np.array_equal(ale.getScreenRGB2(), ale.getScreenRGB())


def test_an_envs_emulator_is_atari_pys_unless_the_env_is_of_a_later_time():
    env = envs.make("PongNoFrameskip-v4")
    frame = env.reset()
    for ale in (env.unwrapped.ale, copy.deepcopy(env).unwrapped.ale):
        assert ale.getScreenDims() == (160, 210)
        assert (ale.getScreen().shape, ale.getScreenGrayscale().shape) == ((33600,), (210, 160, 1))
        assert ale.getMinimalActionSet().tolist() == [0, 1, 3, 4, 11, 12]
    assert np.array_equal(env.unwrapped.ale.getScreenRGB2(np.zeros_like(frame)), frame)
    later = [envs.make("ALE/Pong-v5"), make_atari_env("PongNoFrameskip-v4", 1, 0, protocol="sb3").envs[0]]
    for each in (*later, make_atari_gymnasium("PongNoFrameskip-v4")):
        assert each.unwrapped.ale.getScreenDims() == (210, 160)


def test_a_seed_of_0_is_taken_from_the_clock(pong):
    pong.setInt(b"random_seed", 0)
    assert (pong.getInt(b"random_seed"), pong.emulator.getInt("random_seed")) == (
        0,
        atari_py.ALEInterface().emulator.getInt("random_seed"),
    )
