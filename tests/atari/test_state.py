"""Set ALL_GAMES=1 to check every game, which takes some minutes."""

import io
import os

import numpy as np
import pytest

from baselines_compat import archive
from baselines_compat.atari import Protocol, make_pipeline
from baselines_compat.envs import atari_ids
from baselines_compat.envs.state import Resumable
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
