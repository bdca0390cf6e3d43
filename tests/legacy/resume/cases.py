"""Old scripts, as `cases.py NAME`. Each prints its results in lines that start with "=", and logs to `logs/`."""

import collections
import csv
import datetime
import hashlib
import logging
import multiprocessing
import random
import sys
import time

import gym
import numpy as np
import pandas
import torch
from stable_baselines import A2C, ACER, ACKTR, DDPG, DQN, GAIL, HER, PPO1, PPO2, SAC, TD3, TRPO, logger
from stable_baselines.bench import Monitor, load_results
from stable_baselines.common import callbacks, noise, set_global_seeds
from stable_baselines.common.atari_wrappers import make_atari, wrap_deepmind
from stable_baselines.common.bit_flipping_env import BitFlippingEnv
from stable_baselines.common.cmd_util import make_atari_env, make_vec_env
from stable_baselines.common.evaluation import evaluate_policy
from stable_baselines.common.vec_env import DummyVecEnv, SubprocVecEnv, VecFrameStack, VecNormalize
from stable_baselines.gail import ExpertDataset, generate_expert_traj

calls, best = 0, -np.inf
SMALL = {"policy_kwargs": {"layers": [8]}, "seed": 1, "verbose": 1}
REPLAY = dict(SMALL, buffer_size=100, batch_size=8)


def show(*values):
    print("=", *values, flush=True)


def report(model):
    weights = b"".join(array.tobytes() for array in model.get_parameters().values())
    show(model.num_timesteps, hashlib.sha1(weights).hexdigest(), np.random.rand(), random.random())


def monitored(env_id, name="train"):
    env = Monitor(gym.wrappers.TimeLimit(gym.make(env_id), 25), "logs/" + name)
    env.seed(3)
    return env


class Coin:
    def __init__(self):
        self.place = np.random.randn(2)
        self.age = 0


class Walker(gym.Env):
    """It draws from the global streams, keeps objects of its own, and grows harder."""

    observation_space = gym.spaces.Box(-np.inf, np.inf, (4,))
    action_space = gym.spaces.Discrete(2)

    def __init__(self):
        self.level = 0

    def seed(self, seed=None):
        set_global_seeds(seed)

    def reset(self):
        self.level += 1
        self.state = np.zeros(4)
        self.position = self.state[:2]
        self.coins = [Coin() for _ in range(random.randint(1, 3))]
        return self.state.copy()

    def step(self, action):
        self.position += action - 0.5 + np.random.randn(2) / self.level
        self.state[2:] = self.coins[0].place
        self.coins[0].age += 1
        if self.coins[0].age == 6:
            self.coins.pop(0)
        return self.state.copy(), float(self.position.sum()), not self.coins, {}


class Novelty(gym.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.visits = collections.defaultdict(int)
        self.recent = collections.deque(maxlen=3)

    def step(self, action):
        observation, reward, done, info = self.env.step(action)
        self.visits[tuple(np.sign(observation))] += 1
        self.recent.append(reward)
        return observation, np.mean(self.recent) + 1 / self.visits[tuple(np.sign(observation))], done, info


class Recorder(callbacks.BaseCallback):
    def __init__(self, rewards):
        super().__init__()
        self.rewards = rewards

    def _on_training_start(self):
        self.file = open("logs/own.csv", "w")  # noqa: SIM115
        self.file.write("steps\n")

    def _on_step(self):
        self.rewards.append(float(self.locals["rewards"].sum()))
        logger.logkv_mean("own", self.rewards[-1])
        print(self.num_timesteps, file=self.file)
        if self.n_calls == 40:
            self.model.ent_coef = 0.5
            logger.logkv("late", 1)

    def _on_training_end(self):
        self.file.close()
        show("ended", self.n_calls)


def counting(locals_, globals_):
    global calls, best
    calls += 1
    best = max(best, locals_["self"].predict(np.zeros(4))[0] + calls % 7)


def ppo2_in_workers():
    env = make_vec_env(Walker, 3, 0, monitor_dir="logs", wrapper_class=Novelty, vec_env_cls=SubprocVecEnv)
    env = VecFrameStack(VecNormalize(env), 2)
    eval_env = VecFrameStack(VecNormalize(DummyVecEnv([lambda: Monitor(Walker(), "logs/eval")]), training=False), 2)
    rewards = []
    evaluation = callbacks.EvalCallback(eval_env, eval_freq=30, n_eval_episodes=2, log_path="logs")
    saving = callbacks.EveryNTimesteps(200, callbacks.CheckpointCallback(1, "models"))
    model = PPO2("MlpPolicy", env, n_steps=16, noptepochs=1, learning_rate=lambda left: left * 1e-2, **SMALL)
    report(model.learn(480, [evaluation, saving, Recorder(rewards)]))
    show(len(rewards), sum(rewards), evaluation.best_mean_reward, np.load("logs/evaluations.npz")["results"].tolist())
    show(env.obs_rms.mean, env.get_attr("level"))


class Surprise(torch.nn.Module):
    """A wrapper's own network, which keeps its optimiser and a count."""

    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(4, 1)
        self.count = 0

    def forward(self, observation):
        self.count += 1
        error = self.layer(torch.tensor(observation).float()).square().sum()
        self.layer.bias.data -= 0.1 * torch.autograd.grad(error, self.layer.bias)[0]
        return error.item() / self.count


class Odd(gym.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        self.surprise = Surprise()
        self.draw = random.Random(0).random
        self.grid = np.zeros(8).reshape(2, 4)
        self.prices = pandas.DataFrame({"close": np.arange(50.0)})
        self.began = time.perf_counter()
        self.date = datetime.datetime.now()

    def reset(self):
        self.row = self.grid[int(self.draw() < 0.5)]
        return self.env.reset()

    def step(self, action):
        observation, _, done, info = self.env.step(action)
        self.row += observation
        self.today = self.prices.iloc[int(50 * self.draw())]
        return observation, self.surprise(observation) + self.grid.sum() + self.today.close, done, info


@torch.no_grad()
def writing(locals_, globals_):
    global calls, late
    calls += 1
    if calls == 1:
        late = open("logs/late.csv", "w")  # noqa: SIM115
    print(calls, file=late, flush=True)
    table.writerow([calls])
    logging.getLogger("own").warning(calls)
    if calls % 50 == 0:
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pool.apply(abs, [0])


def odd_places_for_state():
    global table
    set_global_seeds(0)
    table = csv.writer(open("logs/table.csv", "w", buffering=1))  # noqa: SIM115
    logging.getLogger("own").addHandler(logging.FileHandler("logs/lines.csv", "w"))
    logging.getLogger("own").propagate = False
    env = Odd(monitored("CartPole-v1"))
    report(A2C("MlpPolicy", env, **SMALL).learn(160, writing))


def several_models_and_calls():
    first = A2C("MlpLstmPolicy", monitored("CartPole-v1"), seed=0, policy_kwargs={"n_lstm": 4}, verbose=1)
    second = DQN("MlpPolicy", monitored("CartPole-v1", "second"), learning_starts=10, **REPLAY)
    for _ in range(2):
        report(first.learn(50, reset_num_timesteps=False, log_interval=2))
        show(load_results("logs").l.tolist(), evaluate_policy(second, second.env, 1))
        report(second.learn(40, counting, log_interval=1))
    show(calls, best)


def stopped_by_a_callback():
    model = PPO2("MlpPolicy", monitored("CartPole-v1"), n_steps=32, noptepochs=1, **SMALL)
    report(model.learn(1000, lambda names, _: names["self"].num_timesteps < 100))
    report(model.learn(64))


def ppo1_on_box2d():
    report(
        PPO1("MlpPolicy", monitored("LunarLander-v2"), timesteps_per_actorbatch=16, optim_batchsize=8, **SMALL).learn(
            160
        )
    )


def a2c_on_a_walker():
    report(A2C("MlpPolicy", monitored("BipedalWalker-v3"), **SMALL).learn(160))


def trpo_on_mujoco():
    report(TRPO("MlpPolicy", monitored("Ant-v2"), timesteps_per_batch=16, cg_iters=2, **SMALL).learn(160))


def a2c_on_atari():
    env = make_atari_env("BreakoutNoFrameskip-v0", 1, 0)
    report(A2C("MlpPolicy", env, n_steps=16, **SMALL).learn(160))


def acer_with_memory():
    env = make_vec_env("CartPole-v1", 2, 0, monitor_dir="logs")
    options = {"n_steps": 4, "buffer_size": 30, "replay_start": 8, "replay_ratio": 1, "seed": 1, "verbose": 1}
    model = ACER("MlpLstmPolicy", env, policy_kwargs={"n_lstm": 4, "layers": [8]}, **options)
    report(model.learn(320, log_interval=5))


def acktr_on_two_envs():
    env = make_vec_env("CartPole-v1", 2, 0, monitor_dir="logs")
    report(ACKTR("MlpPolicy", env, n_steps=2, **SMALL).learn(320, log_interval=5))


def gail_after_cloning():
    set_global_seeds(0)
    data = generate_expert_traj(lambda obs: int(obs[2] > 0), env=monitored("CartPole-v1", "expert"), n_episodes=1)
    dataset = ExpertDataset(traj_data=data, batch_size=4, verbose=0)
    model = GAIL("MlpPolicy", monitored("CartPole-v1"), dataset, timesteps_per_batch=16, g_step=2, **SMALL)
    report(model.pretrain(dataset, n_epochs=2).learn(128))


def gail_of_baselines():
    from baselines.gail import adversary, mlp_policy, trpo_mpi
    from baselines.gail.dataset.mujoco_dset import Dset

    def policy(name, ob_space, ac_space, reuse):
        made.append(mlp_policy.MlpPolicy(name, reuse, ob_space, ac_space, 8, 1))
        return made[0]

    set_global_seeds(0)
    env, made = monitored("Pendulum-v0"), []
    expert = Dset(np.random.randn(50, 3), np.random.randn(50, 1), True)
    trpo_mpi.learn(
        env, policy, adversary.TransitionClassifier(env, 8), expert, 0, False, None, g_step=2, d_step=1, entcoeff=0,
        save_per_iter=2, ckpt_dir="policy", log_dir=None, timesteps_per_batch=16, task_name="task", gamma=0.9, lam=0.9,
        max_kl=0.01, cg_iters=2, max_iters=8,
    )  # fmt: skip
    report(made[0]._model)


def ppo1_of_baselines():
    from baselines.ppo1 import mlp_policy, pposgd_simple

    set_global_seeds(0)
    pi = pposgd_simple.learn(
        monitored("CartPole-v1"), lambda *given: mlp_policy.MlpPolicy(*given, 8, 1), timesteps_per_actorbatch=16,
        clip_param=0.2, entcoeff=0, optim_epochs=1, optim_stepsize=0.01, optim_batchsize=8, gamma=0.9, lam=0.9,
        max_timesteps=200, schedule="linear",
    )  # fmt: skip
    report(pi._model)


def ddpg_of_baselines():
    from baselines.ddpg import ddpg

    env = DummyVecEnv([lambda: monitored("Pendulum-v0")])
    sizes = {"nb_epoch_cycles": 2, "nb_rollout_steps": 10, "nb_train_steps": 2, "batch_size": 8, "num_hidden": 8}
    report(ddpg.learn("mlp", env, seed=0, total_timesteps=200, **sizes)._model)


def her_of_baselines():
    from baselines.her import her

    env = DummyVecEnv([lambda: gym.make("FetchReach-v1")])
    env.seed(0)
    params = {"layers": 1, "hidden": 8, "n_cycles": 2, "n_batches": 2, "batch_size": 8, "n_test_rollouts": 1}
    report(her.learn(network="mlp", env=env, seed=0, total_timesteps=300, override_params=params)._model)


def acktr_cont_of_baselines():
    from baselines.acktr import acktr_cont, policies, value_functions

    set_global_seeds(0)
    policy, vf = policies.GaussianMlpPolicy(3, 1), value_functions.NeuralNetValueFunction(3, 1)
    acktr_cont.learn(monitored("Pendulum-v0"), policy, vf, 0.9, 0.9, timesteps_per_batch=20, num_timesteps=200)
    show(*policy.act(np.ones(6))[1])  # It sees two observations.


def dqn_on_wrapped_atari():
    env = wrap_deepmind(Monitor(make_atari("BreakoutNoFrameskip-v0", 70), "logs/train"), frame_stack=True)
    report(DQN("MlpPolicy", env, learning_starts=20, train_freq=16, prioritized_replay=True, **REPLAY).learn(160))


def sac_normalized():
    env = VecNormalize(DummyVecEnv([lambda: monitored("Pendulum-v0")]))
    model = SAC("MlpPolicy", env, learning_starts=40, train_freq=3, **REPLAY)
    report(model.learn(110, log_interval=1))
    report(model.learn(50, log_interval=1, reset_num_timesteps=False))


def td3_with_noise():
    walk = noise.OrnsteinUhlenbeckActionNoise(np.zeros(1), np.ones(1))
    model = TD3("MlpPolicy", monitored("Pendulum-v0"), train_freq=10, gradient_steps=3, action_noise=walk, **REPLAY)
    model.learning_starts = 20
    report(model.learn(160, log_interval=1))


def ddpg_with_everything():
    options = dict(REPLAY, normalize_observations=True, normalize_returns=True, enable_popart=True)
    options.update(param_noise=noise.AdaptiveParamNoiseSpec(), eval_env=monitored("Pendulum-v0", "eval"))
    model = DDPG(
        "MlpPolicy", monitored("Pendulum-v0"), nb_rollout_steps=20, nb_train_steps=3, nb_eval_steps=9, **options
    )
    report(model.learn(160, log_interval=1))


def her_on_bits():
    env = Monitor(BitFlippingEnv(6, max_steps=7), "logs/train")
    report(HER("MlpPolicy", env, DQN, learning_starts=20, train_freq=4, param_noise=True, **REPLAY).learn(160))


def her_on_fetch():
    report(HER("MlpPolicy", monitored("FetchPush-v1"), SAC, learning_starts=40, train_freq=8, **REPLAY).learn(140))


def baselines_ppo2():
    from baselines.common.vec_env import VecMonitor, VecNormalize
    from baselines.ppo2 import ppo2

    env = VecNormalize(VecMonitor(make_vec_env("CartPole-v1", 2, 0), "logs/train"))
    options = {"nsteps": 16, "noptepochs": 1, "log_interval": 1, "eval_env": make_vec_env("CartPole-v1", 2, 5)}
    model = ppo2.learn(network="mlp", env=env, total_timesteps=320, seed=0, **options)
    show(model.step(np.ones((2, 4))))


def baselines_a2c_and_deepq():
    from baselines import deepq
    from baselines.a2c import a2c

    model = a2c.learn("mlp", make_vec_env("CartPole-v1", 2, 0, monitor_dir="logs"), 0, total_timesteps=160)
    show(model.step(np.ones((2, 4))))
    options = {"total_timesteps": 80, "learning_starts": 10, "print_freq": 1, "batch_size": 4}
    report(deepq.learn(monitored("CartPole-v1"), "mlp", 0, **options)._model)


class Digest(callbacks.BaseCallback):
    """Sums up all the numbers in `locals`, but for the clocks."""

    CLOCKS = ("start_time", "t_start", "t_first_start", "n_seconds", "fps")
    total = 0.0

    def _on_step(self):
        for name, value in self.locals.items():
            if name not in self.CLOCKS and isinstance(value, float | int | np.ndarray | np.generic):
                self.total += float(np.nan_to_num(value, neginf=-1).sum())

    def _on_training_end(self):
        self._on_step()
        show(self.total)


def callbacks_that_read_everything():
    DQN("MlpPolicy", monitored("CartPole-v1", "dqn"), learning_starts=8, train_freq=8, **REPLAY).learn(70, Digest())
    A2C("MlpPolicy", monitored("CartPole-v1", "a2c"), **SMALL).learn(70, Digest())


if __name__ == "__main__":
    logger.configure("logs", ["csv", "json"])
    globals()[sys.argv[1]]()
