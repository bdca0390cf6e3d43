"""Set ALL_GAMES=1 to prove every listed game at length, which takes some minutes."""

import os

import numpy as np
import pytest

from baselines_compat.atari import AtariEnv, Protocol, make_pipeline, openings, saved_state

AT_LENGTH = bool(os.environ.get("ALL_GAMES"))


def machine(env):
    """The saved state without its length and the console's stream, which each reset sets anew."""
    state = env.clone_full_state().tobytes()
    stream, _ = saved_state._streams(state)
    return state[:24] + state[28 : stream.start] + state[stream.stop :]


def first_difference(game, games):
    """Plays on two emulators, with real resets on one. Noise in RAM stands in for all that play may leave behind."""
    rng = np.random.default_rng(0)
    real, cached = pair = [AtariEnv(game, frameskip=1, seed=0) for _ in range(2)]
    for number in range(games):
        noops = 1 + number * 7 % openings.MOST_NOOPS
        real.restart()
        for _ in range(noops):
            real.emulator.act(0)
        cached.restart(noops)
        if machine(real) != machine(cached):
            return f"the state at the start of game {number}"
        frames = 1200 if number % 30 == 2 else 40
        for frame, action in enumerate(rng.integers(real.action_space.n, size=frames // 8).repeat(8)):
            if not np.array_equal(real.emulator.getScreen(), cached.emulator.getScreen()):
                return f"frame {frame} of game {number}"
            if len({(env.emulator.act(env.joystick(action)), env.emulator.game_over()) for env in pair}) > 1:
                return f"the reward or the end at frame {frame} of game {number}"
        if machine(real) != machine(cached):
            return f"the state at the end of game {number}"
        noise = rng.integers(256, size=128 * (number % 2)).tolist()
        for env in pair if noise else ():
            for address, value in enumerate(noise):
                env.emulator.setRAM(address, value)
            for _ in range(3):
                env.emulator.act(0)
    return None


@pytest.mark.parametrize("game", sorted(openings.EXACT_GAMES) if AT_LENGTH else ["breakout", "pong", "qbert"])
def test_a_saved_opening_gives_the_frames_of_a_real_one(game):
    assert first_difference(game, 240 if AT_LENGTH else 15) is None


def test_the_proof_fails_a_game_that_remembers_earlier_play():
    assert "beam_rider" not in openings.EXACT_GAMES and first_difference("beam_rider", 5)


@pytest.mark.parametrize(
    ("env_id", "changes", "is_saved"),
    [
        ("BreakoutNoFrameskip-v4", {}, True),
        ("BreakoutNoFrameskip-v0", {}, False),
        ("BreakoutNoFrameskip-v4", {"start_max": 0}, False),
        ("BreakoutNoFrameskip-v4", {"start": "random"}, False),
        ("BeamRiderNoFrameskip-v4", {}, False),
    ],
)
def test_only_a_proven_start_is_taken_from_a_saved_state(monkeypatch, env_id, changes, is_saved):
    monkeypatch.setattr(openings, "_openings", {})
    make_pipeline(env_id, Protocol(**changes), 0).reset()
    assert bool(openings._openings) == is_saved
