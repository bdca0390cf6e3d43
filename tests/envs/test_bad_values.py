"""What an env must not give, and what it may."""

import io
from types import SimpleNamespace

import gym
import numpy as np
import pytest
from stable_baselines import A2C, DQN, SAC
from stable_baselines.common.vec_env import DummyVecEnv

from baselines_compat.envs import checks
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.progress import Progress
from baselines_compat.parallel.exits import Exit
from baselines_compat.support.errors import UserError
from baselines_compat.training.hooks import Report
from baselines_compat.training.saving import StopOnNaN
from baselines_compat.training.trainer import Trainer
from launchers.evaluate.player import Player


class Cued(gym.Env):
    """Its third step gives what it was made with."""

    action_space = gym.spaces.Discrete(2)

    def __init__(self, dtype=np.float32, observation=None, reward=0.0, done=False, **info):
        self.observation_space = gym.spaces.Box(0, 1, (2,), dtype)
        self.cue = (np.zeros(2) if observation is None else observation, reward, done, info)
        self.steps = 0

    def reset(self):
        return np.zeros(2)

    def step(self, action):
        self.steps += 1
        return self.cue if self.steps == 3 else (np.zeros(2), 0.0, False, {})


class Steered(Cued):
    action_space = gym.spaces.Box(-1, 1, (1,))


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize(
    ("cue", "complaint"),
    [
        ({"observation": [0, np.inf]}, r"an observation with the value inf at \[1\]"),
        ({"observation": [1e300, 0]}, r"an observation with the value inf at \[0\]"),
        ({"observation": [np.nan, 0], "done": True, "TimeLimit.truncated": True}, "observation with the value nan"),
        ({"reward": np.nan}, "a reward with the value nan"),
        ({"observation": 1.0}, r"an observation of shape \(\), where its space has \(2,\)"),
        ({"observation": [[0], [1, 2]]}, "parts of unequal length"),
        ({"observation": [None, 1]}, "an observation that is not made of numbers"),
        ({"observation": [0.5, 0], "dtype": np.uint8}, "the value 0.5 at .0., which its space's uint8 cannot hold"),
        ({"observation": [0, 256], "dtype": np.uint8}, "the value 256"),
    ],
)
def test_training_names_the_env_the_step_and_the_value(cue, complaint):
    good = {"dtype": cue.get("dtype", np.float32)}
    with pytest.raises(UserError, match=f"Env 1, after 6 steps of training, gave .*{complaint}"):
        A2C("MlpPolicy", DummyVecEnv([lambda: Cued(**good), lambda: Cued(**cue)])).learn(10)
    with pytest.raises(UserError, match=f"Env 0, after 3 steps of training, gave .*{complaint}"):
        DQN("MlpPolicy", Cued(**cue)).learn(10)


def test_the_policy_is_named_where_its_action_was_already_not_finite():
    model = A2C("MlpPolicy", gym.make("Pendulum-v0"))
    model.network.distribution.log_std.data.fill_(np.nan)
    with pytest.raises(UserError, match=r"Env 0, after 1 steps .* nan.* The policy had given it the action \[nan]"):
        model.learn(10)
    with pytest.raises(UserError, match=r"gave a reward with the value nan\.$"):
        A2C("MlpPolicy", Cued(reward=np.nan)).learn(10)
    with pytest.raises(UserError, match=r"gave a reward with the value nan\.$"):
        A2C("MlpPolicy", Steered(reward=np.nan)).learn(10)


def test_the_policy_is_named_for_a_last_observation_that_goes_into_replay():
    learner = SAC("MlpPolicy", Steered()).learn(1).learner
    env = DummyVecEnv([lambda: Steered(observation=[np.nan, 0], done=True)])
    learner.attach(env, learner.streams)
    act = learner.act
    learner.act = lambda *args: act(*args)._replace(actions=np.full((1, 1), np.nan))
    with pytest.raises(UserError, match=r"a last observation .* The policy had given it the action \[nan]"):
        Trainer(learner, Collector(env), Progress(5, 1)).run()


@pytest.mark.parametrize("cue", [{"observation": [[5, -5]]}, {"observation": [255.0, 0], "dtype": np.uint8}])
def test_spare_axes_and_values_outside_the_box_pass(cue):
    env = DummyVecEnv([lambda: Cued(**cue)])
    env.reset()
    assert [env.step([0])[0] for _ in range(3)][-1].tolist() == [np.ravel(cue["observation"]).tolist()]


def test_a_last_observation_may_be_nan_unless_it_is_learnt_from():
    A2C("MlpPolicy", Cued(observation=[np.nan, 0], done=True)).learn(10).save(io.BytesIO())
    learner = DQN("MlpPolicy", Cued()).learn(1).learner
    env = DummyVecEnv([lambda: Cued(observation=[np.nan, 0], done=True)])
    learner.attach(env, learner.streams)
    with pytest.raises(UserError, match="after 3 steps of training, gave a last observation with the value nan"):
        Trainer(learner, Collector(env), Progress(5, 1)).run()


def test_grey_pixels_lose_their_fractions_as_they_did_but_scaled_ones_are_refused():
    assert checks.fitted([[[1.5, 20.9]]], (1, 2), np.dtype(np.uint8)).tolist() == [[[1, 20]]]
    with pytest.raises(UserError, match="the value 0.5"):
        checks.fitted([[[0.5, 1.0]]], (1, 2), np.dtype(np.uint8))


def test_a_loss_that_turns_nan_stops_a_launcher():
    with pytest.raises(Exit, match="value_loss turned NaN or infinite after 7 steps"):
        StopOnNaN().on_iteration(Report(Progress(9, 1, 7), None, {"explained_variance": np.nan, "value_loss": np.inf}))


def test_evaluation_names_a_nan():
    model = A2C("MlpPolicy", Cued())
    subject = SimpleNamespace(network=model.network, prepare=np.asarray)
    subject.make_env = lambda env_id, seed, monitor: monitor(Cued(reward=np.nan))
    with pytest.raises(UserError, match="Cued-v0, in episode 4 after 3 steps, gave a reward with the value nan"):
        Player(subject).play("Cued-v0", 4)


def test_a_poisoned_model_does_not_replace_a_good_one(tmp_path):
    model = A2C("MlpPolicy", Cued())
    model.save(tmp_path / "model")
    good = (tmp_path / "model.zip").read_bytes()
    model.load_parameters({name: array * np.nan for name, array in model.get_parameters().items()})
    with pytest.raises(UserError, match="NaN or infinite"):
        model.save(tmp_path / "model")
    assert (tmp_path / "model.zip").read_bytes() == good
