"""Set ALL_GAMES=1 to check every game, which takes some minutes."""

import copy
import io
import os

import numpy as np
import pytest

from baselines_compat.atari import AtariEnv, Protocol, make_atari, make_pipeline, wrap_deepmind
from baselines_compat.checkpoints.objects.tracker import Tracker
from baselines_compat.envs import atari_ids
from baselines_compat.envs.state import Resumable
from baselines_compat.logs.monitor import Monitor
from baselines_compat.support import archive, notices
from baselines_compat.support.errors import UserError
from baselines_compat.vec.batch import step_and_reset

GAMES = atari_ids.games() if os.environ.get("ALL_GAMES") else ["qbert", "breakout", "tetris"]


def through_a_file(state):
    file = io.BytesIO()
    archive.write(file, "state", 1, {"state": state})
    return archive.decode(archive.unzip(file, "memory"), "memory", "state", 1)["state"]


@pytest.mark.parametrize("game", GAMES)
def test_a_fresh_emulator_goes_on_exactly_with_sticky_actions(game):
    played, fresh = (Resumable(make_pipeline(f"{atari_ids.title(game)}NoFrameskip-v0", Protocol(), s)) for s in (0, 1))
    actions = np.random.default_rng(0).integers(played.action_space.n, size=800)
    played.reset()
    for action in actions[:500]:
        step_and_reset(played, action)
    assert fresh.load_state_dict(through_a_file(played.state_dict()))
    for action in actions[500:]:
        np.testing.assert_equal(step_and_reset(fresh, action), step_and_reset(played, action))


def of_another_release(state, change):
    """The state with a field more or less. The next ale-py has one more among the console's."""
    data = state.tobytes()
    if change == "end":
        return state[:-4]
    field = data.index(b"TIA") + 3
    data = data[:field] + bytes(4) + data[field:] if change == "longer" else data[:field] + data[field + 4 :]
    length = int.from_bytes(data[24:28], "little") + len(data) - len(state)
    return np.frombuffer(data[:24] + length.to_bytes(4, "little") + data[28:], np.uint8)


def monitored():
    return Resumable(make_pipeline("ALE/Breakout-v5", Protocol(), 0, lambda env: Monitor(env, None)))


def play(env, steps):
    results = [step_and_reset(env, action) for action in np.random.default_rng(0).integers(4, size=steps)]
    return [(seen.sum(), reward, done, info["frame_number"]) for seen, reward, done, info in results]


@pytest.fixture(scope="module")
def second_game():
    """A state from the middle of it, and what followed."""
    env = monitored()
    env.reset()
    play(env, 300)
    assert env.get_episode_lengths()
    return through_a_file(env.state_dict()), play(env, 200)


@pytest.mark.parametrize("change", ["shorter", "longer", "end"])
def test_a_state_of_another_release_is_played_again_exactly(second_game, change):
    state, expected = copy.deepcopy(second_game)
    state["Game"]["before_reset"] = of_another_release(state["Game"]["before_reset"], change)
    env = monitored()
    assert env.load_state_dict(state)
    assert play(env, 200) == expected


def test_a_game_that_goes_another_way_is_replaced_by_a_whole_new_one(second_game, capsys):
    state = copy.deepcopy(second_game[0])
    state["Game"] |= {"before_reset": state["Game"]["before_reset"][5:], "ale_py": "0.1"}
    env = monitored()
    assert not env.load_state_dict(state)
    assert "saved under ale-py 0.1, went another way" in capsys.readouterr().err
    env.reset()
    assert env.unwrapped.ale.lives() == 5 and len(env.rewards) == 2  # The two steps that press FIRE.


@pytest.mark.parametrize("is_replayable", [True, False])
def test_a_pickle_of_another_release_goes_on_or_says_that_it_cannot(is_replayable, capsys, monkeypatch):
    monkeypatch.setattr(notices, "_said", set())
    env, twin = AtariEnv("breakout", frameskip=4, repeat_action_probability=0.25, seed=0), AtariEnv.__new__(AtariEnv)
    env.reset()
    for action in [1, 2, 3] * 20:
        env.step(action)
    state = copy.deepcopy(env.__getstate__()) | {"game_path": "/moved/breakout.bin"}
    state["ale"] = (*state["ale"][:2], of_another_release(state["ale"][2], "shorter"))
    state["_replay"]["before_reset"] = of_another_release(state["_before_reset"], "shorter")
    if not is_replayable:
        del state["_replay"]
    twin.__setstate__(state)
    assert np.array_equal(twin.step(2)[0], env.step(2)[0]) == is_replayable
    assert ("A new game takes its place" in capsys.readouterr().err) != is_replayable


def test_a_clone_of_another_release_or_game_is_refused_and_changes_nothing():
    env = AtariEnv("breakout", seed=0)
    own = env.clone_full_state()
    for state in (of_another_release(own, "longer"), own[:-4], AtariEnv("pong", seed=0).clone_state()):
        with pytest.raises(UserError, match="no state of breakout under ale-py"):
            env.restore_state(state)
    np.testing.assert_array_equal(env.clone_full_state(), own)


def test_a_script_whose_game_is_lost_logs_no_mixture_of_two_games():
    def start():
        env = wrap_deepmind(Monitor(make_atari("BreakoutNoFrameskip-v4"), None, allow_early_resets=False))
        env.seed(0)
        env.reset()
        return env, Tracker({"env": env})

    env, tracker = start()
    for _ in range(10):
        env.step(0)
    env.unwrapped.played[:] = b""
    state, _ = tracker.capture()
    env, tracker = start()
    assert [loss.ends_episode for loss in tracker.restore(state)] == [True]
    tracker.allow_early_resets()
    env.reset()
    assert len(env.get_episode_lengths()) == 0 and len(env.rewards) == 2
