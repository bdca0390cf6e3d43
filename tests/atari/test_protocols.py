"""Each protocol, frame by frame, against what it follows."""

import ale_py
import cv2
import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import AtariPreprocessing, FrameStackObservation

from baselines_compat import get_protocol, make_atari_env, make_atari_gymnasium
from baselines_compat.atari import PROTOCOLS, make_pipeline, shrink
from baselines_compat.envs.state import Resumable
from baselines_compat.support.errors import UserError
from baselines_compat.vec.batch import step_and_reset
from tests.atari.test_state import through_a_file

gymnasium.register_envs(ale_py)
IDS = ["ALE/Breakout-v5", "SeaquestNoFrameskip-v4"]


def assert_same_play(ours, theirs, arrange=lambda frames: frames, steps=900, reseed=None):
    """Returns our infos."""
    np.testing.assert_array_equal(ours.reset(seed=5)[0], arrange(theirs.reset(seed=5)[0]))
    infos, ends = [], 0
    for action in np.random.default_rng(0).integers(theirs.action_space.n, size=steps):
        (seen, *outcome, info), (expected, *expected_outcome, _) = ours.step(action), theirs.step(action)
        np.testing.assert_array_equal(seen, arrange(expected), strict=True)
        assert outcome == expected_outcome
        infos.append(info)
        if any(outcome[1:]):
            ends += 1
            np.testing.assert_array_equal(ours.reset()[0], arrange(theirs.reset(seed=reseed)[0]))
    assert ends
    return infos


@pytest.mark.parametrize("env_id", IDS)
def test_sb3(env_id):
    from stable_baselines3.common.atari_wrappers import AtariWrapper

    theirs = FrameStackObservation(AtariWrapper(gymnasium.make(env_id, frameskip=1)), 4)
    assert_same_play(make_atari_gymnasium(env_id, "sb3", channel_first=True), theirs, lambda frames: frames[..., 0])


@pytest.mark.parametrize(("env_id", "same_seed"), [(IDS[0], True), (IDS[0], False), (IDS[1], False)])
def test_world_model(env_id, same_seed):
    emulator = gymnasium.make(env_id, frameskip=1, full_action_space=True)
    theirs = AtariPreprocessing(emulator, screen_size=64, grayscale_obs=False)
    ours = make_atari_gymnasium(env_id, get_protocol("world-model", same_seed=same_seed))
    infos = assert_same_play(ours, theirs, reseed=5 if same_seed else None)
    lost = [before["lives"] > after["lives"] for before, after in zip(infos, infos[1:], strict=False)]
    assert [info["life_loss"] for info in infos[1:]] == lost and any(lost)


class Dopamine(gymnasium.Wrapper):
    def reset(self, seed=None):
        self.env.reset(seed=seed)
        self.screens = [self.unwrapped.ale.getScreenGrayscale(), 0]
        self.stack = [np.zeros((84, 84), np.uint8)] * 4
        return self.look(), {}

    def step(self, action):
        total = 0
        for frame in range(4):
            screen, reward, over, cut, info = self.env.step(action)
            total += reward
            if over or cut:
                break
            if frame >= 2:
                self.screens[frame - 2] = screen
        return self.look(), total, over, cut, info

    def look(self):
        self.screens[0] = np.maximum(*self.screens)
        self.stack = [*self.stack[1:], cv2.resize(self.screens[0], (84, 84), interpolation=cv2.INTER_AREA)]
        return np.stack(self.stack, -1)


@pytest.mark.parametrize("env_id", IDS)
def test_dopamine(env_id):
    theirs = Dopamine(gymnasium.make(env_id, frameskip=1, obs_type="grayscale", repeat_action_probability=0.25))
    assert_same_play(make_atari_gymnasium(env_id, "dopamine"), theirs)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("env_id", IDS)
def test_torchrl(env_id):
    from torchrl import envs

    class Resize(envs.Transform):
        """TorchRL's own needs torchvision, and through it makes this call."""

        def _apply_transform(self, x):
            return torch.nn.functional.interpolate(x[None], (84, 84), mode="bilinear", antialias=True)[0]

        def _reset(self, before, after):
            return self._call(after)

        def transform_observation_spec(self, spec):
            spec["pixels"] = Unbounded((1, 84, 84))
            return spec

    from torchrl.data import Unbounded

    emulator = envs.GymWrapper(
        gymnasium.make(env_id, frameskip=4, render_mode="rgb_array"), from_pixels=True, categorical_action_encoding=True
    )
    steps = [envs.SignTransform(["reward"]), envs.ToTensorImage(), envs.GrayScale(), Resize(["pixels"], ["pixels"])]
    steps += [envs.CatFrames(4, dim=-3, in_keys=["pixels"]), envs.StepCounter(120)]
    theirs = envs.TransformedEnv(emulator, envs.Compose(*steps))
    normalize = envs.VecNorm(in_keys=["pixels"], new_api=False)
    plain, normalised = (
        make_atari_gymnasium(
            env_id, get_protocol("torchrl", start_max=0, max_steps=120, normalize=n), channel_first=True
        )
        for n in (False, True)
    )
    theirs.set_seed(5)
    state, seen, scaled = theirs.reset(), plain.reset(seed=5)[0], normalised.reset(seed=5)[0]
    for action in np.random.default_rng(0).integers(plain.action_space.n, size=120):
        np.testing.assert_allclose(seen, state["pixels"], atol=1.1 / 255)
        expected = normalize._call(state.select().set("pixels", torch.tensor(seen)))["pixels"]
        np.testing.assert_allclose(scaled, expected, atol=2e-3, rtol=2e-3)
        state = theirs.step(state.set("action", torch.tensor(action)))["next"]
        (seen, reward, over, cut, info), scaled = plain.step(action), normalised.step(action)[0]
        assert (reward, over, cut) == (state["reward"], state["terminated"], state["truncated"])
        assert info["end-of-life"] == info["life_loss"]
    assert cut


@pytest.mark.parametrize("seed", range(12))
def test_shrinking_only_the_changes_gives_the_same_frame(seed):
    rng = np.random.default_rng(seed)
    shape, size = (rng.choice([210, 214, 250]), 160, rng.choice([1, 3])), int(rng.choice([40, 64, 84, 105, 128]))
    by_area, bilinear = shrink.ByArea(shape, size), shrink.Bilinear(shape, size)
    picture = np.zeros(shape, np.uint8)
    words = picture.reshape(-1, shrink.WORD * shape[2])
    for count in [len(words), *rng.integers(12, size=15)]:
        changed = rng.choice(len(words), count, replace=False)
        words[changed] = rng.integers(256, size=words[changed].shape)
        expected = np.atleast_3d(cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA))
        np.testing.assert_array_equal(by_area.update(changed, words[changed]), expected)
        whole = shrink.Bilinear(shape, size).update(np.arange(len(words)), words)
        np.testing.assert_array_equal(bilinear.update(changed, words[changed]), whole)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PROTOCOLS)
def test_every_protocol_is_a_gymnasium_env_and_resumes(name):
    protocol = get_protocol(name, normalize=False, max_steps=150)
    check_env(make_atari_gymnasium("BreakoutNoFrameskip-v4", protocol), skip_render_check=True)
    played, fresh = (Resumable(make_pipeline("ALE/Breakout-v5", protocol, seed)) for seed in (0, 1))
    actions = np.random.default_rng(0).integers(4, size=330)
    played.reset()
    for action in actions[:170]:
        step_and_reset(played, action)
    assert fresh.load_state_dict(through_a_file(played.state_dict()))
    for action in actions[170:]:
        np.testing.assert_equal(step_and_reset(fresh, action), step_and_reset(played, action))


def test_several_games_take_turns_with_all_actions():
    games = "ALE/Pong-v5, ALE/Breakout-v5"
    with make_atari_env(games, 4, 0, protocol="world-model", channel_first=True) as env:
        assert env.get_attr("game") == ["pong", "breakout"] * 2 and env.action_space.n == 18
        assert env.reset().shape == (4, 3, 64, 64)
    with pytest.raises(UserError, match="multiple of the 2 games"):
        make_atari_env(games, 3, 0)


@pytest.mark.parametrize("change", [{"size": 0}, {"stack": 1.5}, {"sticky": 2}, {"life": "other"}])
def test_an_unfit_field_is_named(change):
    with pytest.raises(UserError, match=next(iter(change))):
        get_protocol("sb3", **change)
