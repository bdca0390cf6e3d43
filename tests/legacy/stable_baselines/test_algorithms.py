"""What every algorithm's class promises."""

import io

import gym
import numpy as np
import pytest
import torch
from stable_baselines import A2C, DDPG, DQN, HER, PPO1, PPO2, SAC, TD3, TRPO, logger
from stable_baselines.bench import Monitor
from stable_baselines.common import callbacks, make_vec_env, policies
from stable_baselines.common.bit_flipping_env import BitFlippingEnv
from stable_baselines.common.cmd_util import make_atari_env
from stable_baselines.common.evaluation import evaluate_policy
from stable_baselines.common.identity_env import IdentityEnvMultiBinary, IdentityEnvMultiDiscrete
from stable_baselines.common.noise import AdaptiveParamNoiseSpec, NormalActionNoise
from stable_baselines.common.vec_env import VecFrameStack, VecNormalize

from baselines_compat.support.errors import UserError
from tests.helpers import rows, run

NOISE = {"action_noise": NormalActionNoise(0, 0.1), "batch_size": 16}
QUICK = {
    PPO2: {"n_steps": 32},
    PPO1: {"timesteps_per_actorbatch": 64},
    A2C: {"n_steps": 8},
    TRPO: {"timesteps_per_batch": 128},
    DQN: {"learning_starts": 40, "prioritized_replay": True, "param_noise": True, "train_freq": 4},
    SAC: {"learning_starts": 40, "train_freq": 8, **NOISE},
    TD3: {"learning_starts": 40, "train_freq": 16, "gradient_steps": 2, **NOISE},
    DDPG: {"nb_rollout_steps": 32, "nb_train_steps": 2, "normalize_observations": True, **NOISE},
}
every_algorithm = pytest.mark.parametrize("algorithm", QUICK)


def env_id(algorithm):
    return "Pendulum-v0" if algorithm in (SAC, TD3, DDPG) else "CartPole-v0"


def make(algorithm, env=None, **settings):
    noise = {"param_noise": AdaptiveParamNoiseSpec()} if algorithm is DDPG else {}
    return algorithm("MlpPolicy", env or env_id(algorithm), **{"seed": 0, **QUICK[algorithm], **noise, **settings})


def flat(model):
    return np.concatenate([array.ravel() for array in model.get_parameters().values()])


def through_a_file(model, **options):
    file = io.BytesIO()
    model.save(file)
    return type(model).load(io.BytesIO(file.getvalue()), **options)


@every_algorithm
def test_a_seed_repeats_a_training_and_a_file_keeps_it(algorithm):
    first, second, other = (make(algorithm, seed=seed).learn(1.28e2) for seed in (0, 0, 1))
    assert (flat(first) == flat(second)).all() and (flat(first) != flat(other)).any()
    loaded = through_a_file(first, env=first.get_env())
    assert (flat(loaded) == flat(first)).all() and loaded.learn(128).num_timesteps == 128
    observation = first.observation_space.sample()
    assert first.predict(observation)[0].shape == first.action_space.shape
    assert first.predict([observation] * 3, deterministic=False)[0].shape == (3, *first.action_space.shape)
    with pytest.raises(UserError, match="shape"):
        first.predict(np.zeros(9))


@every_algorithm
def test_parameters_move_by_their_old_names(algorithm):
    model, source = make(algorithm), make(algorithm, seed=1)
    before, parameters = flat(model), source.get_parameters()
    with pytest.raises(RuntimeError, match="missing"):
        model.load_parameters(dict(list(parameters.items())[1:]))
    assert (flat(model) == before).all()
    model.load_parameters(parameters)
    assert (flat(model) == flat(source)).all()


@every_algorithm
def test_callbacks_logs_and_tensorboard(algorithm, tmp_path, capsys):
    class Counting(callbacks.BaseCallback):
        def _on_rollout_end(self):
            ended.append(self.locals["self"])

    ended, seen = [], []
    logger.configure(tmp_path, ["csv"])
    env = VecNormalize(make_vec_env(env_id(algorithm)))
    model = make(algorithm, env, verbose=1, tensorboard_log=tmp_path)
    evaluating = callbacks.EvalCallback(
        VecNormalize(make_vec_env(env_id(algorithm))), None, 1, 200, tmp_path, best_model_save_path=tmp_path
    )
    every = callbacks.EveryNTimesteps(100, callbacks.CheckpointCallback(2, tmp_path))
    model.learn(256, [Counting(), evaluating, every], log_interval=1)
    assert set(ended) == {model} and rows(tmp_path / "progress.csv")
    assert list(np.load(tmp_path / "evaluations.npz")["timesteps"]) == [200]
    assert {path.name for path in tmp_path.glob("*.zip")} == {"best_model.zip", "rl_model_200_steps.zip"}

    model.learn(256, lambda names, _: seen.append(names["obs"]) or len(seen) < 5, reset_num_timesteps=False)
    assert model.num_timesteps == 261 and "a callback returned False" in capsys.readouterr().err
    assert model.learn(0).num_timesteps == 0
    assert sorted(path.name for path in tmp_path.glob("*_?")) == [f"{algorithm.__name__}_{n}" for n in (1, 2)]


def test_a_policy_given_to_load_becomes_the_models():
    class Own(policies.MlpPolicy):
        pass

    assert through_a_file(make(PPO2), custom_objects={"policy": Own}).policy is Own


def test_a_reward_threshold_stops_training():
    stop = callbacks.StopTrainingOnRewardThreshold(1)
    assert make(PPO2).learn(999, callbacks.EvalCallback(gym.make("CartPole-v0"), stop, 1, 50)).num_timesteps == 50


def test_learning_again_does_not_reset_a_vector_env():
    model = make(A2C).learn(8)
    runner = model.runner
    assert model.learn(8).runner is runner and len(runner.env.envs[0].env.unwrapped.state) == 4
    model.set_env(make_vec_env("CartPole-v0", 3))
    assert model.learn(24).runner is not runner and model.n_envs == 3


@pytest.mark.parametrize("env", [IdentityEnvMultiDiscrete(3), IdentityEnvMultiBinary(3)])
def test_other_spaces_are_learnt(env):
    model = PPO2("MlpPolicy", env, gamma=0.1, learning_rate=3e-3, seed=0).learn(3000)
    assert evaluate_policy(model, env, 2)[0] > 90
    observation = env.reset()
    assert 0.5 < model.action_probability(observation, actions=observation).item() <= 1


def test_a_subclass_that_passes_arguments_and_a_torch_module():
    class Narrow(policies.LstmPolicy):
        def __init__(self, sess, ob_space, ac_space, n_env, n_steps, n_batch, n_lstm=6, reuse=False, **kwargs):
            layers = {"net_arch": [8, "lstm", {"pi": [5]}], "feature_extraction": "mlp", "act_fun": torch.nn.ReLU}
            super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, n_lstm, reuse, **layers)

    class Wide(torch.nn.Sequential):
        def __init__(self, shape):
            super().__init__(torch.nn.Linear(shape[0], 9))

    policies.register_policy("Narrow", Narrow)
    model = through_a_file(PPO2("Narrow", make_vec_env("CartPole-v0", 4), n_steps=8, nminibatches=2).learn(32))
    assert model.predict(np.zeros((4, 4)))[1].shape == (4, 12) and model.policy is Narrow
    model = DQN("MlpPolicy", "CartPole-v0", policy_kwargs={"cnn_extractor": Wide}, learning_starts=0).learn(40)
    assert (flat(through_a_file(model, policy_kwargs={"cnn_extractor": Wide})) == flat(model)).all()
    with pytest.raises(UserError, match="cnn_extractor"):
        through_a_file(model)
    with pytest.raises(NotImplementedError, match="torch module"):
        PPO2("CnnPolicy", "CartPole-v0", policy_kwargs={"cnn_extractor": lambda images: images})
    with pytest.raises(UserError, match="does not take typo"):
        PPO2("MlpPolicy", "CartPole-v0", policy_kwargs={"typo": 1})


def test_dqn_stores_each_frame_once():
    env, seen = VecFrameStack(make_atari_env("PongNoFrameskip-v4", 1, 0), 4), []
    stored = DQN("CnnPolicy", env).learn(100, lambda names, _: seen.append(names["obs"])).replay_buffer.storage
    np.testing.assert_array_equal([row[0] for row in stored], seen)
    # At most one frame of zeros, the first frame, and one for each step.
    assert stored.ring.frames.count <= 102


@pytest.mark.parametrize(
    ("algorithm", "strategy"), [(DQN, "future"), (SAC, "final"), (TD3, "episode"), (DDPG, "random")]
)
def test_her_remembers_other_goals_with_their_rewards(algorithm, strategy):
    env = BitFlippingEnv(4, continuous=algorithm is not DQN, max_steps=4)
    model = HER("MlpPolicy", env, algorithm, 3, strategy, seed=0, **QUICK[algorithm]).learn(100)
    stored = model.replay_buffer.replay_buffer.storage
    assert len(stored) > 250
    for _, _, reward, after, _ in stored:
        assert reward == (0 if (after[4:8] == after[8:]).all() else -1)
    loaded = through_a_file(model, env=env).learn(50)
    assert (loaded.n_sampled_goal, loaded.goal_selection_strategy.name.lower()) == (3, strategy)
    assert loaded.predict(env.reset())[0].shape == env.action_space.shape


def test_her_solves_bit_flipping():
    env = BitFlippingEnv(5, max_steps=5)
    model = HER("MlpPolicy", env, DQN, seed=0, learning_starts=100, target_network_update_freq=100, learning_rate=2e-3)
    assert evaluate_policy(model.learn(2500), model.get_env(), 50)[0] > -2.5


def test_ranks_train_together_where_they_did(mpi):
    script = """
from mpi4py import MPI
from baselines.ppo2 import ppo2
from tests.legacy.stable_baselines.test_algorithms import *
world = MPI.COMM_WORLD
def trained():
    for algorithm in (PPO1, TRPO, DDPG, PPO2, A2C):
        yield algorithm.__name__, make(algorithm, seed=world.rank).learn(256)
    for algorithm in (PPO2, A2C):
        one_rank_stops = lambda names, _: world.rank or names["update"] < 2
        yield "comm", make(algorithm, seed=world.rank, comm=world).learn(256, one_rank_stops)
    env = make_vec_env("CartPole-v0")
    yield "ppo2", ppo2.learn(network="mlp", env=env, total_timesteps=64, nsteps=32, seed=0)._model
for name, model in trained():
    weights = world.gather(model.network.state_dict())
    if world.rank == 0:
        print("together", name, all((weights[0][key] == weights[1][key]).all() for key in weights[0]))
"""
    output = run("-c", script, ranks=2, mpi=mpi)
    together = [line.split()[1:] for line in output.splitlines() if line.startswith("together")]
    assert [name for name, same in together if same == "False"] == ["PPO2", "A2C"] and len(together) == 8


@pytest.mark.parametrize("algorithm", [DQN, SAC])
def test_what_a_callback_changes_is_honoured(algorithm):
    first, second = (Monitor(gym.make(env_id(algorithm)), None) for _ in range(2))
    model = make(algorithm, first, learning_starts=20)
    second.reset()
    frozen = []

    def callback(names, _):
        names["new_obs"][0] = 7
        if model.num_timesteps == 50:
            model.set_env(second)
            model.learning_rate = 0.0
            frozen.append(model.get_parameters())

    before = flat(model)
    model.learn(80, callback)
    assert (first.get_total_steps(), second.get_total_steps()) == (50, 30)
    assert {row[3][0] for row in model.replay_buffer.storage} == {7}
    assert (flat(model) != before).any()
    for name, array in model.get_parameters().items():
        assert "target" in name or (array == frozen[0][name]).all()


def test_a_models_buffer_is_edited_as_a_list_and_its_space_draws_the_warm_up():
    model = make(SAC, buffer_size=30)
    model.action_space.sample = lambda: np.array([1.5])
    storage = model.learn(35).replay_buffer.storage
    assert {row[1].item() for row in storage} == {0.75}
    rewards = [row[2] for row in storage]
    del storage[1:4]
    assert [row[2] for row in storage + [storage.pop(0)]] == [*rewards[4:], rewards[0]]
    storage.clear()
    assert len(model.learn(5).replay_buffer) == 5
