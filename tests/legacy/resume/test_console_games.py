"""gym-retro and gym-super-mario-bros, whose episodes resume by being played again."""

import os

import pytest

from tests.helpers import ROOT, need, run, start

LOOP = """
import os, signal, sys
env.seed(0), env.action_space.seed(0), env.reset()
total = 0
for turn in range(120):
    observation, reward, done, info = env.step(env.action_space.sample())
    total += int(reward) + int(observation.sum())
    if turn == 40:
        env.reset(), env.render()
    if turn == 60 and "cheat" in sys.argv:
        env.unwrapped.data.set_value("lives", 7)
    if turn == 80 and "STOP" in os.environ:
        signal.raise_signal(signal.SIGTERM)
print(total, sorted(info.items()))
"""
RETRO = """
import retro
from baselines.common.retro_wrappers import make_retro
env = make_retro(game="Airstriker-Genesis", use_restricted_actions=retro.Actions.DISCRETE)
"""
MARIO = """
import gym_super_mario_bros
from nes_py.wrappers import JoypadSpace
env = JoypadSpace(gym_super_mario_bros.make("SuperMarioBros-v0"), [["right", "B"], ["right", "A"]])
"""
ON_THE_OLD_STACK = {
    RETRO: None,
    MARIO: "3416711399 [('coins', 0), ('flag_get', False), ('life', 2), ('score', 0), "
    "('stage', 1), ('status', 'small'), ('time', 396), ('world', 1), ('x_pos', 184), ('y_pos', 108)]",
}
COMMAND = ("-m", "baselines_compat", "--checkpoint-dir", "state", "old.py")


@pytest.mark.parametrize("game", [RETRO, MARIO], ids=["retro", "mario"])
def test_a_stopped_game_ends_as_an_undisturbed_one(game, tmp_path):
    need(game is RETRO or os.environ.get("TEST_MARIO"), "gym-super-mario-bros")
    (tmp_path / "old.py").write_text(game + LOOP)
    env = {"PYTHONPATH": f"{ROOT}:{os.environ.get('TEST_MARIO', '')}", "DISPLAY": "", "WAYLAND_DISPLAY": ""}
    calm = ON_THE_OLD_STACK[game] or run("-m", "baselines_compat", "old.py", cwd=tmp_path, env=env).splitlines()[-1]
    stopped = start(*COMMAND, cwd=tmp_path, env=env | {"STOP": "1"})
    assert "cannot" not in stopped.communicate()[0] and stopped.returncode == 143
    resumed = run(*COMMAND, cwd=tmp_path, env=env)
    assert "after 81 turns" in resumed and resumed.splitlines()[-1] == calm


def test_a_game_whose_memory_was_written_is_a_named_loss(script, tmp_path):
    (tmp_path / "old.py").write_text(RETRO + LOOP)
    script(tmp_path, *COMMAND[2:], "cheat", env={"STOP": "1"}, status=143)
    refused = script(tmp_path, *COMMAND[2:], "cheat", status=None)
    assert refused.status and "RetroEnv" in refused.err and "--accept-losses" in refused.err
