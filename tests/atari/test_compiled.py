"""The compiled loops give numpy's bytes, so a result never depends on whether a compiler was at hand."""

import numpy as np
import pytest

from baselines_compat.atari import Protocol, make_pipeline, taps
from baselines_compat.envs.stacking import push
from baselines_compat.support import compiled
from tests.helpers import need


@pytest.fixture(autouse=True)
def needs_the_loops():
    need(compiled.pixels, "the compiled loops")
    yield
    taps.area_taps.cache_clear()


def frames(game, protocol):
    taps.area_taps.cache_clear()
    env = make_pipeline(f"{game}NoFrameskip-v4", protocol, 0)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=150)
    seen = [env.reset()]
    for action in actions:
        observation, _, done, _ = env.step(action)
        seen.append(env.reset() if done else observation)
    return np.array(seen)


@pytest.mark.parametrize(
    ("game", "changes"), [("Breakout", {}), ("AirRaid", {"size": 96}), ("Zaxxon", {"color": "rgb", "size": 64})]
)
def test_frames_are_the_same_without_the_loops(monkeypatch, game, changes):
    with_loops = frames(game, Protocol(**changes))
    assert taps.area_taps((210, 160, 1), 84) is not None
    monkeypatch.setattr(compiled, "pixels", None)
    np.testing.assert_array_equal(frames(game, Protocol(**changes)), with_loops, strict=True)


@pytest.mark.parametrize("seed", range(12))
def test_a_push_drops_the_oldest_frame(seed):
    rng = np.random.default_rng(seed)
    shape, channels, depth = rng.integers(1, 6, seed % 4), rng.choice([1, 1, 3]), rng.choice([2, 4, 4])
    stack, frame = (rng.integers(256, size=(*shape, count * channels), dtype=np.uint8) for count in (depth, 1))
    expected = np.concatenate([stack[..., channels:], frame], -1)
    np.testing.assert_array_equal(push(np.asfortranarray(stack), frame), expected, strict=True)


def test_arrays_that_do_not_fit_are_refused():
    with pytest.raises(ValueError, match="do not fit"):
        compiled.pixels.push(bytes(8), bytes(3), bytearray(8))
