"""The quick ways of a script's own loop give the very bits of the plain ones."""

import cv2
import numpy as np
import pytest
from gymnasium.envs.toy_text import utils

from baselines_compat import envs
from baselines_compat.atari.wrappers import LazyFrames, WarpFrame, make_atari
from baselines_compat.envs import spaces
from baselines_compat.envs.from_gymnasium import FromGymnasium
from baselines_compat.envs.suites.toy_text import categorical_sample
from baselines_compat.legacy.era import promoting, ragged


def twins(env_id, **settings):
    pair = [envs.make(env_id, **settings).unwrapped for _ in range(2)]
    for env in pair:
        env.seed(1), env.reset()
    return pair


@pytest.mark.parametrize(
    ("env_id", "settings"),
    [
        ("FrozenLake-v0", {}),
        ("CliffWalking-v0", {}),
        ("Taxi-v3", {}),
        ("Taxi-v3", {"is_rainy": True, "fickle_passenger": True}),
    ],
)
def test_tabular_envs_step_as_their_successors(env_id, settings):
    quick, plain = twins(env_id, **settings)
    for action in np.random.RandomState(0).randint(quick.nA, size=3000):
        state, reward, done, info = FromGymnasium.step(plain, action)
        result = quick.step(action)
        assert result == (state, reward, done, {"prob": info["prob"]}) and type(result[0]) is int
        assert (quick.s, quick.lastaction) == (plain.s, plain.lastaction)
        if done:
            quick.reset(), plain.reset()


@pytest.mark.parametrize("chances", [[1.0], [0, 0.3, 0.7], [0.2, 0.2], [0.04] * 25, (0.5, 0.5)])
def test_an_outcome_is_drawn_as_by_gymnasium(chances):
    ours, theirs = np.random.RandomState(0), np.random.RandomState(0)
    for _ in range(100):
        assert categorical_sample(chances, ours) == utils.categorical_sample(chances, theirs)


def test_a_choice_from_a_list_is_numpys():
    quick, plain = (env.np_random for env in twins("Blackjack-v0"))
    for items in [[1, 2, 10], ["J", "Q", "K"], [0.5], [1, 2.5]] * 20:
        assert repr(quick.choice(items)) == repr(np.random.RandomState.choice(plain, items))
    for items in ([], [[1, 2]]):
        with pytest.raises(ValueError, match="a (cannot|must)|'a' cannot"):
            quick.choice(items)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_bounded_box_samples_as_it_does_with_masks(dtype):
    low, high = np.array([-2, 0.1, -3e38]), np.array([2, 0.1, 3e38])
    # An unbounded entry brings the masks, and is drawn first.
    quick = spaces.Box(low, high, dtype=dtype, seed=0)
    masked = spaces.Box(np.append(low, 0), np.append(high, np.inf), dtype=dtype, seed=0)
    for _ in range(100):
        quick.np_random.exponential()
        assert quick.sample().tobytes() == masked.sample()[:3].tobytes()


def test_warped_frames_are_opencvs():
    env = make_atari("SeaquestNoFrameskip-v4")
    env.seed(0), env.reset()
    warp, noise = WarpFrame(env), np.random.RandomState(0).randint(256, size=(210, 160, 3), dtype=np.uint8)
    screens = [*(env.step(step % 18)[0] for step in range(60)), noise, noise[::-1], noise * 0, noise[:100]]
    for screen, frame in zip(screens, list(map(warp.observation, screens)), strict=True):
        grey = cv2.cvtColor(screen, cv2.COLOR_RGB2GRAY)
        assert np.array_equal(frame, cv2.resize(grey, (84, 84), interpolation=cv2.INTER_AREA)[..., None])


@pytest.mark.parametrize("shape", [(5, 6, 1), (1, 1, 1), (5, 6, 3), (5, 1), (7,)])
@pytest.mark.parametrize("types", ["B", "BBBB", "ffff", "ll", "Bf", "B?", "Bl", "fd", "B" * 600])
def test_lazy_frames_stack_as_numpy_does(shape, types):
    frames = [np.random.randint(256, size=shape).astype(code)[::-1] for code in types]
    for dtype in (None, np.float32):
        stack, expected = np.asarray(LazyFrames(frames), dtype), np.asarray(np.concatenate(frames, -1), dtype)
        assert stack.dtype == expected.dtype and np.array_equal(stack, expected)


@pytest.mark.parametrize("name", ["argmax", "argmin", "max", "min", "mean", "sum"])
def test_reductions_are_numpys(name):
    values = np.random.rand(3, 50).astype(np.float32)
    for args in [(values,), (values.T,), (values > 0.5,), (values, 1), (np.ma.masked_less(values, 0.5),)]:
        assert repr(getattr(ragged, name)(*args)) == repr(getattr(np, name)(*args))


def test_cached_verdicts_keep_numpy_1s_limits_apart():
    types = {127: "b", 128: "h", -128: "b", -129: "h", 32767: "h", 32768: "i", 2**31: "l"}
    assert {number: promoting.add(np.ones(1, "b"), number).dtype.char for number in types} == types
    types = {64999.0: "e", 65000.0: "f", -3.39e38: "f", 3.4e38: "d", np.inf: "e"}
    assert {number: promoting.add(np.ones(1, "e"), number).dtype.char for number in types} == types
    assert promoting.clip(np.uint16(127), np.int16(0), np.float32(0.1)).dtype == np.float64
