"""Short trainings that both stacks can run on the same weights and data. This also runs on Python 3.7."""

import zlib

import gym
import numpy as np
import stable_baselines
from gym import spaces
from stable_baselines.common.buffers import PrioritizedReplayBuffer
from stable_baselines.common.vec_env import DummyVecEnv

BATCH = 16
VECTOR, IMAGE = spaces.Box(-3, 3, (5,)), spaces.Box(0, 255, (36, 40, 2), np.uint8)
CHOICE, TORQUE = spaces.Discrete(3), spaces.Box(-50, 50, (2,))
SMALL, BRANCHED = {"layers": [8, 6]}, {"net_arch": [7, {"pi": [6], "vf": [5, 4]}]}
PPO2 = {"n_steps": 16, "nminibatches": 1, "noptepochs": 2, "learning_rate": 0.01, "cliprange": 0.05}
DQN = {"learning_starts": 0, "batch_size": BATCH, "target_network_update_freq": 2, "exploration_fraction": 1}
TWINNED = {"learning_starts": 0, "train_freq": 1, "gradient_steps": 1, "batch_size": BATCH, "tau": 0.3}
DDPG = {"nb_rollout_steps": 1, "nb_train_steps": 1, "batch_size": BATCH, "tau": 0.3}
PPO1 = {"timesteps_per_actorbatch": 32, "optim_batchsize": 32, "optim_epochs": 2, "optim_stepsize": 0.03}
TRPO = {"timesteps_per_batch": 128, "vf_iters": 2, "entcoeff": 0.1, "cg_damping": 0.1}

# The algorithm and a label: spaces, policy, its arguments, settings, and steps.
CASES = {
    "PPO2 discrete": (VECTOR, CHOICE, "MlpPolicy", BRANCHED, PPO2, 32),
    "PPO2 box": (VECTOR, TORQUE, "MlpPolicy", SMALL, dict(PPO2, cliprange_vf=-1), 32),
    "PPO2 multi": (spaces.MultiDiscrete([3, 2]), spaces.MultiDiscrete([2, 4]), "MlpPolicy", SMALL, PPO2, 32),
    "PPO2 binary": (spaces.Discrete(4), spaces.MultiBinary(3), "MlpPolicy", SMALL, PPO2, 32),
    "PPO2 cnn": (IMAGE, CHOICE, "CnnPolicy", {}, dict(PPO2, learning_rate=1e-4), 32),
    "PPO2 lstm": (VECTOR, CHOICE, "MlpLnLstmPolicy", dict(SMALL, n_lstm=4), PPO2, 64),
    "PPO1 box": (VECTOR, TORQUE, "MlpPolicy", SMALL, PPO1, 64),
    "A2C discrete": (VECTOR, CHOICE, "MlpPolicy", SMALL, {"lr_schedule": "linear", "momentum": 0.5}, 30),
    "A2C lstm": (VECTOR, TORQUE, "MlpLstmPolicy", {"n_lstm": 4, "net_arch": [6, "lstm", 5, {"vf": [3]}]}, {}, 20),
    "TRPO discrete": (VECTOR, CHOICE, "MlpPolicy", BRANCHED, TRPO, 128),
    "TRPO box": (VECTOR, TORQUE, "MlpPolicy", SMALL, TRPO, 128),
    "DQN dueling": (VECTOR, CHOICE, "LnMlpPolicy", SMALL, dict(DQN, prioritized_replay=True), 3),
    "DQN plain": (VECTOR, CHOICE, "MlpPolicy", dict(SMALL, dueling=False), dict(DQN, double_q=False), 3),
    "DQN cnn": (IMAGE, CHOICE, "CnnPolicy", {}, DQN, 1),
    "SAC auto": (VECTOR, TORQUE, "MlpPolicy", SMALL, TWINNED, 1),
    "SAC fixed": (VECTOR, TORQUE, "LnMlpPolicy", SMALL, dict(TWINNED, ent_coef=0.2), 1),
    "TD3 plain": (VECTOR, TORQUE, "MlpPolicy", SMALL, dict(TWINNED, target_noise_clip=0.1), 1),
    "DDPG plain": (VECTOR, TORQUE, "MlpPolicy", SMALL, DDPG, 3),
    "DDPG regularised": (
        VECTOR, TORQUE, "LnMlpPolicy", SMALL,
        dict(DDPG, critic_l2_reg=0.1, clip_norm=0.5, normalize_observations=True, observation_range=(-2, 2)), 3,
    ),
    "DDPG popart": (VECTOR, TORQUE, "MlpPolicy", SMALL, dict(DDPG, normalize_returns=True, enable_popart=True), 2),
}  # fmt: skip


class Scripted(gym.Env):
    """Plays the same whatever it is told, and notes what it was told."""

    def __init__(self, observation_space, action_space, seed):
        self.observation_space, self.action_space = observation_space, action_space
        self.stream, self.actions = np.random.RandomState(seed), []

    def reset(self):
        self.observation_space.seed(self.stream.randint(10**6))
        return self.observation_space.sample()

    def step(self, action):
        self.actions.append(np.array(action))
        return self.reset(), self.stream.normal(), self.stream.rand() < 0.15, {}


class OneBatch(PrioritizedReplayBuffer):
    """A replay buffer that always gives the same sample."""

    def __init__(self, model):
        env = Scripted(model.observation_space, model.action_space, 9)
        before, after = (np.array([env.reset() for _ in range(BATCH)]) for _ in range(2))
        draw, discrete = env.stream, hasattr(model.action_space, "n")
        actions = draw.randint(3, size=BATCH) if discrete else draw.uniform(-1, 1, (BATCH, 2))
        self.batch = (before, actions, 3 * draw.normal(size=BATCH), after, (draw.rand(BATCH) < 0.3).astype(float))
        if getattr(model, "prioritized_replay", False):
            self.batch += (draw.uniform(0.5, 90, BATCH), np.arange(BATCH))
        self.priorities = []

    def __len__(self):
        return BATCH

    def add(self, *transition):
        pass

    def can_sample(self, size):
        return True

    def sample(self, *args, **kwargs):
        return self.batch

    def update_priorities(self, indices, priorities):
        self.priorities.append(priorities)


def noise():
    """What stands in for the normal draws of SAC's and TD3's updates. Larger ones saturate tanh, which rounds."""
    return np.random.RandomState(1).normal(scale=0.3, size=(BATCH, 2)).astype(np.float32)


def some(array):
    """Enough of an array to tell it from another."""
    return np.ravel(array)[:: np.size(array) // 61 + 1]


def prepare(name):
    """The model, its envs, and a function that trains it and returns any replay buffer."""
    observation_space, action_space, policy, policy_kwargs, settings, steps = CASES[name]
    algorithm = name.split()[0]
    envs = [Scripted(observation_space, action_space, seed) for seed in range(1 + (algorithm in ("PPO2", "A2C")))]
    env = DummyVecEnv([lambda env=env: env for env in envs]) if len(envs) > 1 else envs[0]
    model = getattr(stable_baselines, algorithm)(policy, env, policy_kwargs=policy_kwargs, **settings)
    weights = {}
    for key, array in model.get_parameters().items():
        if "_rms" not in key:
            scale = np.prod(array.shape[:-1]) ** -0.5 if array.ndim > 1 and len(array) > 1 else 0.2
            weights[key] = scale * np.random.RandomState(zlib.crc32(key.encode())).normal(size=array.shape)
    model.load_parameters(weights, exact_match=False)

    def train():
        if algorithm not in ("DQN", "SAC", "TD3", "DDPG"):
            model.learn(steps)
            return None
        buffer = OneBatch(model)
        model.learn(steps, callback=lambda *_: setattr(model, "replay_buffer", buffer))
        return buffer

    return model, envs, train
