"""An old script, as `drawn.py SEED`. The seed picks its algorithm, env, wrappers and callback."""

import random
import sys

import gym
import numpy as np
from gym import wrappers
from stable_baselines import A2C, DDPG, DQN, HER, PPO1, PPO2, SAC, TD3, TRPO, logger
from stable_baselines.bench import Monitor
from stable_baselines.common import callbacks, noise, set_global_seeds
from stable_baselines.common.bit_flipping_env import BitFlippingEnv
from stable_baselines.common.vec_env import DummyVecEnv, SubprocVecEnv, VecCheckNan, VecFrameStack, VecNormalize

from tests.legacy.resume.cases import Novelty, Walker, report, show

STEPS = 96  # Of each env, over all calls of learn.
stream = random.Random(int(sys.argv[1]))


def pick(*choices):
    return stream.choice(choices)


def some(*choices):
    return stream.sample(choices, stream.randint(0, len(choices)))


class Sticky(gym.ActionWrapper):
    last = None

    def action(self, action):
        if self.last is None or np.random.rand() > 0.3:
            self.last = action
        return self.last


class Blurred(gym.ObservationWrapper):
    def __init__(self, env):
        super().__init__(env)
        self.stream = np.random.RandomState(0)

    def observation(self, observation):
        return observation + self.stream.normal(0, 0.01, np.shape(observation))


def halved(env):
    return wrappers.TransformReward(env, lambda reward: reward / 2)


def stacked(env):
    return wrappers.FlattenObservation(wrappers.FrameStack(env, 2))


def vec_stacked(env):
    return VecFrameStack(env, 2)


def options_of(algorithm):
    replay = {"buffer_size": pick(30, 500), "batch_size": 8}
    if algorithm in (SAC, TD3, DDPG):
        kind = pick(None, noise.NormalActionNoise, noise.OrnsteinUhlenbeckActionNoise)
        replay |= {"action_noise": kind and kind(np.zeros(1), np.full(1, 0.3)), "random_exploration": pick(0, 0.2)}
    rounds = replay | {"learning_starts": pick(0, 20), "train_freq": pick(3, 7)}
    switches = some("prioritized_replay", "param_noise"), some("normalize_observations", "normalize_returns")
    return {
        A2C: {"n_steps": pick(4, 8), "lr_schedule": pick("constant", "linear")},
        PPO2: {"n_steps": pick(8, 16), "nminibatches": 1, "noptepochs": 2, "learning_rate": lambda left: left / 100},
        PPO1: {"timesteps_per_actorbatch": 16, "optim_batchsize": 8, "optim_epochs": 1},
        TRPO: {"timesteps_per_batch": 16, "cg_iters": 2},
        DQN: rounds | {"target_network_update_freq": 11} | dict.fromkeys(switches[0], True),
        SAC: rounds | {"ent_coef": pick("auto", 0.1), "target_update_interval": pick(1, 2)},
        TD3: rounds | {"gradient_steps": 3},
        DDPG: replay
        | {"nb_rollout_steps": 12, "nb_train_steps": 2, "param_noise": pick(None, noise.AdaptiveParamNoiseSpec())}
        | dict.fromkeys(switches[1], True),
    }[algorithm]


def env_maker(algorithm, has_goals):
    """A function of a name and a count, so that training and evaluation get the same wrappers."""
    discrete, continuous = ("CartPole-v1", "Acrobot-v1", Walker), ("Pendulum-v0", "MountainCarContinuous-v0")
    base = pick(
        *{DQN: discrete, SAC: continuous, TD3: continuous, DDPG: continuous}.get(algorithm, discrete + continuous)
    )
    limit = stream.randint(3, 30)
    inner = some(Sticky) if has_goals else some(Sticky, Blurred, Novelty, halved, stacked)
    outer = [] if has_goals else some(VecNormalize, vec_stacked, VecCheckNan)
    vector = pick(DummyVecEnv, DummyVecEnv, DummyVecEnv, SubprocVecEnv)
    show(algorithm.__name__, has_goals, *(getattr(part, "__name__", part) for part in [base, *inner, vector, *outer]))

    def single(name, index):
        if has_goals:
            env = BitFlippingEnv(4, continuous=algorithm is not DQN, max_steps=limit)
        else:
            env = wrappers.TimeLimit(gym.make(base) if isinstance(base, str) else base(), limit)
        env = Monitor(env, f"logs/{name}{index}")
        for wrap in inner:
            env = wrap(env)
        env.seed(index)
        return env

    def make(name, count):
        if count == 1 and not outer:
            return single(name, 0)
        makers = [lambda index=index: single(name, index) for index in range(count)]
        env = vector(makers, "fork") if vector is SubprocVecEnv else vector(makers)
        for wrap in outer:
            env = wrap(env)
        return env

    return make


def main():
    logger.configure("logs", ["csv"])
    set_global_seeds(0)
    algorithm = pick(A2C, PPO2, PPO1, TRPO, DQN, SAC, TD3, DDPG)
    takes_many = algorithm in (A2C, PPO2)
    has_goals = algorithm in (DQN, SAC, TD3, DDPG) and pick(True, False, False)
    make, count = env_maker(algorithm, has_goals), pick(1, 2, 3) if takes_many else 1
    options = options_of(algorithm) | {"seed": 1, "verbose": 1, "policy_kwargs": {"layers": [8]}}
    if has_goals:
        strategy = pick("future", "final", "episode", "random")
        model = HER("MlpPolicy", make("train", 1), algorithm, 2, strategy, **options)
    elif takes_many and pick(True, False):
        model = algorithm("MlpLstmPolicy", make("train", count), **options | {"policy_kwargs": {"n_lstm": 4}})
    else:
        model = algorithm("MlpPolicy", make("train", count), **options)
    evaluation = None
    if not has_goals and pick(True, False):
        evaluation = callbacks.EvalCallback(make("eval", 1), None, 1, 25, "logs", deterministic=pick(True, False))
    calls, restarts = pick(1, 2), pick(True, False)
    for _ in range(calls):
        report(model.learn(STEPS * count // calls, evaluation, log_interval=1, reset_num_timesteps=restarts))
    if evaluation is not None:
        show(evaluation.best_mean_reward, np.load("logs/evaluations.npz")["results"].tolist())


if __name__ == "__main__":
    main()
