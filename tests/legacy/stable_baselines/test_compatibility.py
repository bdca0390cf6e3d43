"""Stock objects that do not fit each other say what to change."""

import gym
import gymnasium
import numpy as np
import pytest
from gym.spaces import Box, Dict, Discrete, Tuple
from stable_baselines import A2C, DDPG, DQN, HER, PPO1, PPO2, SAC, TD3, TRPO
from stable_baselines.bench import Monitor
from stable_baselines.common.bit_flipping_env import BitFlippingEnv
from stable_baselines.common.callbacks import (
    BaseCallback,
    CheckpointCallback,
    EvalCallback,
    StopTrainingOnRewardThreshold,
)
from stable_baselines.common.evaluation import evaluate_policy
from stable_baselines.common.noise import AdaptiveParamNoiseSpec, NormalActionNoise, OrnsteinUhlenbeckActionNoise
from stable_baselines.common.schedules import LinearSchedule
from stable_baselines.common.vec_env import DummyVecEnv, SubprocVecEnv, VecFrameStack, VecNormalize

from baselines_compat.support import notices
from baselines_compat.support.errors import UserError
from tests.legacy.toys import Counting, box, quick, vector


def learn(*arguments, **options):
    return quick(*arguments, **options).learn(40)


def evaluating(env, eval_env):
    """No evaluation is due, so a misfit must be found at the start."""
    return quick(PPO2, env).learn(20, EvalCallback(eval_env))


def with_buffer(buffer):
    model = quick(SAC)
    model.replay_buffer = buffer
    return model.learn(20)


def pixels(*shape):
    return Counting(Box(0, 255, shape, np.uint8))


def normalized(env=None, **options):
    return VecNormalize(vector(env or Counting()), **options)


def lstm():
    return quick(PPO2, vector(Counting(), Counting()), "MlpLstmPolicy", policy_kwargs={"n_lstm": 2})


def spaceless():
    env = Counting()
    env.action_space = None
    return env


UNEVEN_GOALS = Dict(observation=box(2), achieved_goal=box(1), desired_goal=box(2))
FROM_ONE = gymnasium.spaces.Discrete(3, start=1)
REFUSED = {
    "learning_rate must be a number, not <function.*A callback": lambda: learn(A2C, learning_rate=lambda left: left),
    "actor_lr must be a number": lambda: learn(DDPG, actor_lr=abs),
    "ent_coef must be a number": lambda: learn(SAC, ent_coef=abs),
    "or a function of the share.*LinearSchedule": lambda: learn(PPO2, learning_rate=LinearSchedule(9, 0, 1)),
    "or a function of the share.*'1e-3'": lambda: learn(TD3, learning_rate="1e-3"),
    "schedule must be one of .*linear": lambda: learn(PPO1, schedule="falling"),
    "n_steps must be an int": lambda: learn(PPO2, n_steps=2e1),
    "nminibatches must be an int of 1": lambda: learn(PPO2, nminibatches=0),
    "gradient_steps must be an int of 0": lambda: learn(SAC, gradient_steps=-1),
    "train_freq must be a number": lambda: learn(SAC, train_freq=(1, "episode")),
    "buffer_size=3 cannot hold a batch of batch_size=4": lambda: learn(DQN, buffer_size=3),
    "which a list lacks": lambda: with_buffer([]),
    "buffer of a model with the same spaces": lambda: with_buffer(quick(SAC, Counting(box(3), box(4))).replay_buffer),
    r"mean has the shape \(3,\)": lambda: learn(SAC, action_noise=NormalActionNoise(np.zeros(3), 1)),
    r"sigma has the shape \(3,\)": lambda: learn(TD3, action_noise=OrnsteinUhlenbeckActionNoise([0, 0], np.ones(3))),
    "must be an ActionNoise": lambda: learn(TD3, action_noise=AdaptiveParamNoiseSpec()),
    "must be an AdaptiveParamNoiseSpec": lambda: learn(DDPG, param_noise=True),
    r"not \(3,\). Use MlpPolicy": lambda: quick(PPO2, policy="CnnPolicy"),
    "channels last": lambda: quick(DQN, pixels(3, 40, 40), "CnnPolicy"),
    "Enlarge them": lambda: quick(PPO2, pixels(8, 8, 3), "CnnPolicy"),
    "bounds are infinite": lambda: quick(SAC, Counting(actions=box(2, high=np.inf))),
    "values that start at 0": lambda: quick(PPO2, Counting(FROM_ONE)),
    "numbers its actions from 0": lambda: quick(DQN, Counting(actions=FROM_ONE)),
    "or use HER": lambda: quick(DQN, BitFlippingEnv(3)),
    "desired_goal of one shape": lambda: HER("MlpPolicy", Counting(UNEVEN_GOALS), DQN),
    "action_space is None": lambda: quick(DQN, spaceless()),
    "an env's id is needed, not <class": lambda: quick(PPO2, Counting),
    "VecNormalize wraps a VecEnv, not a Counting": lambda: VecNormalize(Counting()),
    "VecFrameStack wraps a VecEnv": lambda: VecFrameStack(gymnasium.make_vec("CartPole-v1", 2), 2),
    "FlattenObservation": lambda: VecFrameStack(vector(Counting(Discrete(3))), 2),
    "Monitor wraps a single env": lambda: quick(DQN, Monitor(vector(Counting()), None)),
    "already a VecEnv": lambda: quick(PPO2, vector(vector(Counting()))),
    "Make it a DummyVecEnv": lambda: quick(PPO2, gymnasium.make_vec("CartPole-v1", 2)),
    "cannot use gym's": lambda: quick(PPO2, gym.vector.make("CartPole-v1", 2, asynchronous=False)),
    r"but env 1's is Box\(1,\)": lambda: quick(A2C, vector(Counting(actions=box(2)), Counting(actions=box(1)))),
    "uint8 values.*norm_obs=False": lambda: learn(DQN, normalized(pixels(4))),
    "Discrete.*norm_obs=False": lambda: learn(DQN, normalized(Counting(Discrete(3)))),
    "dicts or tuples": lambda: normalized(Counting(Tuple([box(2), box(2)]))).reset(),
    "the training env's wrappers": lambda: evaluating(VecFrameStack(vector(Counting()), 2), Counting()),
    r"eval_env's is Box\(4,\)": lambda: learn(DDPG, eval_env=Counting(box(4), box(2))),
    "normalises nothing, but eval_env obs": lambda: evaluating(Counting(), normalized()),
    "but eval_env nothing": lambda: evaluating(normalized(), normalized(norm_obs=False)),
    "in the same place": lambda: evaluating(
        VecNormalize(VecFrameStack(vector(Counting()), 2)), VecFrameStack(normalized(), 2)
    ),
    "HERGoalEnvWrapper": lambda: HER("MlpPolicy", BitFlippingEnv(3), DQN).learn(1, EvalCallback(BitFlippingEnv(3))),
    "n_eval_episodes must be": lambda: evaluate_policy(quick(PPO2), Counting(), 0),
    "not an id": lambda: evaluate_policy(quick(PPO2), "CartPole-v1"),
    "A callback is .* not <class": lambda: quick(PPO2).learn(20, BaseCallback),
    "A callback is .* not 'name'": lambda: quick(PPO2).learn(20, "name"),
    "save_freq must be": lambda: CheckpointCallback(0, "unused"),
    "a mask of 2 values, not 1": lambda: lstm().predict(np.zeros((2, 3)), np.zeros((2, 4)), [True]),
    "value 7, but its space has only 0 to 2": lambda: quick(PPO2, Counting(Discrete(3))).predict(7),
    "given an observation with the value 0.5": lambda: quick(DQN, pixels(2)).predict([0.5, 0.5]),
    "observation alone": lambda: quick(PPO2).predict((np.zeros(3), {})),
    r"batch of \(3,\)": lambda: quick(PPO2).step(np.zeros((3, 2))),
    r"actions of shape \(1, 2\)": lambda: quick(PPO2, Counting(actions=box(2))).action_probability(
        [0, 0, 0], actions=[1]
    ),
    "not all in Discrete": lambda: quick(DQN).action_probability(np.zeros(3), actions=-1),
    "one env several times": lambda: quick(A2C, vector(*[Counting()] * 2)),
}
NOTICED = {
    "same draw to all 2 actions": lambda: learn(TD3, action_noise=NormalActionNoise(0, 0.1)),
    "Pass mean=np.zeros(2)": lambda: learn(TD3, action_noise=OrnsteinUhlenbeckActionNoise(0, [1, 1])),
    "tunes its own noise": lambda: learn(DQN, param_noise=AdaptiveParamNoiseSpec()),
    "eval_env's is Discrete(5)": lambda: evaluating(Counting(), Counting(actions=Discrete(5))),
    "whose bounds differ": lambda: evaluate_policy(quick(SAC), Counting(actions=box(2, high=9)), 1),
}


@pytest.fixture(autouse=True)
def _nothing_said_yet(monkeypatch):
    monkeypatch.setattr(notices, "_said", set())


@pytest.mark.parametrize("message", REFUSED)
def test_a_misfit_is_refused(message):
    with pytest.raises(UserError, match=message):
        REFUSED[message]()


def test_trpo_fits_its_values_to_a_batch_that_is_smaller_than_its_minibatch():
    model = quick(TRPO)
    before = model.get_parameters()["model/vf/w:0"]
    assert model.timesteps_per_batch < 128 and (model.learn(1).get_parameters()["model/vf/w:0"] != before).any()


def test_an_evaluation_under_vec_normalize_has_raw_returns():
    callback = EvalCallback(normalized(), n_eval_episodes=2, eval_freq=1, verbose=0)
    quick(A2C, normalized()).learn(20, [callback, lambda *_: False])
    assert callback.last_mean_reward == 1.5 and callback.eval_env.norm_reward


@pytest.mark.parametrize("message", NOTICED)
def test_what_may_be_meant_gets_a_notice(message, capsys):
    NOTICED[message]()
    assert message in capsys.readouterr().err


def test_unlike_envs_in_workers_get_a_notice(capsys):
    with SubprocVecEnv([Counting, lambda: Counting(actions=Discrete(5))], "fork") as env:
        quick(A2C, env)
    assert "Env 0's action space is Discrete(2), but env 1's is Discrete(5)" in capsys.readouterr().err


def test_a_vector_env_takes_functions():
    with pytest.raises(TypeError, match="lambda: env"):
        DummyVecEnv([Counting()])


def test_what_fits_gets_no_notice(capsys):
    floats = {"buffer_size": 1e2, "learning_starts": 1e1, "train_freq": 1e1, "gamma": np.float32(0.9)}
    learn(SAC, action_noise=NormalActionNoise(0, np.ones(2)), learning_rate=lambda left: left / 100, **floats)
    learn(DQN, Monitor(quick(DQN, vector(Counting())).get_env(), None))
    evaluating(normalized(), normalized(norm_reward=False))
    assert not capsys.readouterr().err


@pytest.mark.parametrize("algorithm", [SAC, TD3])
def test_an_action_may_be_fixed_by_its_bounds(algorithm):
    model = learn(algorithm, Counting(actions=Box(np.array([0.0, 1]), np.array([1.0, 1]))))
    action, _ = model.predict(np.zeros(3))
    assert 0 <= action[0] <= 1 and action[1] == 1


def test_an_event_takes_what_learn_takes():
    seen = []
    on_best = [lambda names, _: seen.append(names["self"].num_timesteps), StopTrainingOnRewardThreshold(2)]
    model = quick(PPO2).learn(40, EvalCallback(Counting(), on_best, n_eval_episodes=1, eval_freq=3))
    assert seen == [3, 6] and model.num_timesteps == 6
