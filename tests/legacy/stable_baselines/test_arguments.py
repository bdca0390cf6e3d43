"""Arguments, attributes and methods that are easy to lose: each takes effect, or the user hears its name."""

import pickle

import gym
import numpy as np
import pytest
from baselines import bench
from baselines.common import cmd_util, models
from baselines.common.retro_wrappers import RewardScaler
from baselines.common.vec_env import VecNormalize as OpenAINormalize
from baselines.ppo2 import ppo2
from stable_baselines import A2C, DDPG, DQN, HER, PPO1, PPO2, SAC
from stable_baselines.common import make_vec_env
from stable_baselines.common.bit_flipping_env import BitFlippingEnv
from stable_baselines.common.buffers import PrioritizedReplayBuffer, ReplayBuffer
from stable_baselines.common.callbacks import BaseCallback
from stable_baselines.common.noise import NormalActionNoise
from stable_baselines.common.policies import CnnPolicy, MlpPolicy
from stable_baselines.common.schedules import ConstantSchedule
from stable_baselines.common.vec_env import DummyVecEnv, VecCheckNan, VecNormalize
from stable_baselines.deepq.policies import MlpPolicy as QPolicy
from stable_baselines.her import GoalSelectionStrategy, HERGoalEnvWrapper, HindsightExperienceReplayWrapper

from baselines_compat.networks.weights import digest_of
from baselines_compat.support import notices
from baselines_compat.support.errors import UserError
from launchers.evaluate.subject import open_subject
from tests.helpers import run
from tests.legacy.stable_baselines.test_algorithms import flat, make

STILL = np.zeros(4)


@pytest.fixture(autouse=True)
def _nothing_said_yet(monkeypatch):
    monkeypatch.setattr(notices, "_said", set())


def cartpole():
    return gym.make("CartPole-v0")


def assigned(model, **values):
    for name, value in values.items():
        setattr(model, name, value)
    return model


class AtStart(BaseCallback):
    def __init__(self, **values):
        super().__init__()
        self.values = values

    def _on_training_start(self):
        assigned(self.model, **self.values)


def test_dqn_keeps_the_buffer_and_the_schedule_that_a_callback_gives_it():
    buffer, schedule = ReplayBuffer(7), ConstantSchedule(0.25)
    model = DQN("MlpPolicy", "CartPole-v0").learn(10, AtStart(replay_buffer=buffer, exploration=schedule))
    assert len(buffer) == buffer.buffer_size == 7 and model.get_parameters()["deepq/eps:0"] == 0.25
    assert model.learn(10, AtStart(exploration_final_eps=0.5)).exploration.value(10) == 0.5


def test_a_scripts_buffer_keeps_its_size_until_buffer_size_changes():
    model = assigned(make(SAC, buffer_size=5), replay_buffer=ReplayBuffer(100))
    assert len(model.learn(20).replay_buffer) == 20
    assert len(assigned(model, buffer_size=8).learn(1).replay_buffer) == 8


def test_a_hindsight_wrapper_that_a_script_put_in_place_stays():
    env = HERGoalEnvWrapper(BitFlippingEnv(4, continuous=True, max_steps=4))
    model = make(SAC, env)
    model.replay_buffer = HindsightExperienceReplayWrapper(model.replay_buffer, 4, GoalSelectionStrategy.FINAL, env)
    assert len(model.learn(20).replay_buffer) > 20


@pytest.mark.parametrize("algorithm", [PPO2, PPO1])
@pytest.mark.parametrize("swap", [lambda model, env: model.set_env(env), lambda model, env: assigned(model, env=env)])
def test_an_env_that_a_callback_sets_is_played_from_the_next_rollout(algorithm, swap):
    model, other = make(algorithm), make_vec_env("CartPole-v0")
    model.learn(128, lambda *_: swap(model, other) if model.num_timesteps == 60 else None)
    assert other.get_attr("total_steps") == [64]


def test_an_env_that_is_assigned_to_the_runner_stays():
    model, other = make(A2C).learn(8), make_vec_env("CartPole-v0")
    other.reset()
    model.runner.env = other
    model.learn(16)
    assert other.get_attr("total_steps") == [16]


def test_another_number_of_envs_is_taken_between_calls_and_refused_within_one():
    model, two = make(A2C).learn(8), make_vec_env("CartPole-v0", 2)
    assigned(model, env=two).learn(16)
    assert two.get_attr("total_steps") == [8, 8]
    with pytest.raises(UserError, match="from 2 to 1 envs"):
        model.learn(32, lambda *_: model.set_env(cartpole()))


@pytest.mark.parametrize(("before", "after"), [(8, 32), (32, 8)])
@pytest.mark.parametrize("algorithm", [PPO2, A2C])
def test_the_length_of_a_rollout_can_change_in_a_callback(algorithm, before, after):
    model, updates = make(algorithm, n_steps=before), []
    model.learn(64, lambda names, _: updates.append(names["update"]) or assigned(model, n_steps=after))
    assert (updates.count(1), updates.count(2)) == (before, after) and np.isfinite(flat(model)).all()


@pytest.mark.parametrize(
    ("algorithm", "name"), [(A2C, "alpha"), (A2C, "momentum"), (A2C, "epsilon"), (PPO1, "adam_epsilon")]
)
def test_an_optimisers_setting_can_change_after_it_has_run(algorithm, name):
    plain = flat(make(algorithm).learn(64).learn(64))
    assert (flat(assigned(make(algorithm).learn(64), **{name: 0.5}).learn(64)) != plain).any()


def test_a_function_assigned_to_the_models_step_acts():
    model, taken = make(PPO2), set()
    step, probabilities = model.step, model.proba_step
    model.step = lambda *args, **kwargs: (np.ones(1, int), *step(*args, **kwargs)[1:])
    model.proba_step = lambda *args: probabilities(*args) * 0 + [0, 1]
    model.learn(32, lambda names, _: taken.update(names["actions"].tolist()))
    assert taken == {1} == {int(model.predict(STILL)[0]) for _ in range(20)}
    assert model.action_probability(STILL).tolist() == [0, 1]


def test_dqns_policy_takes_dueling_by_position():
    class Plain(QPolicy):
        def __init__(self, *args):
            super().__init__(*args, False, None, False)

    assert not DQN(Plain, "CartPole-v0").network.architecture.dueling


def test_a_buffers_own_sampling_and_normalising_are_used():
    class Newest(PrioritizedReplayBuffer):
        def _sample_proportional(self, batch_size):
            return [len(self) - 1] * batch_size

        def _normalize_reward(self, reward, env=None):
            return -reward

    buffer = Newest(8, 1.0)
    buffer.extend(*[range(8)] * 5)
    assert buffer.sample(20, beta=1)[2].tolist() == [-7] * 20


def test_wrappers_follow_their_own_methods_and_attributes(tmp_path):
    frozen = type("Frozen", (VecNormalize,), {"_update_reward": lambda self, reward: None})(DummyVecEnv([cartpole]))
    frozen.reset()
    frozen.step([0])
    assert frozen.ret.tolist() == [0]
    scaled = assigned(RewardScaler(gym.wrappers.Monitor(cartpole(), tmp_path, False, write_upon_reset=True)), scale=3)
    scaled.reset()
    assert scaled.step(0)[1] == 3 and list(tmp_path.glob("*.stats.json"))


def test_replay_gets_the_raw_values_by_the_normalisers_own_methods():
    class Shifted(VecNormalize):
        def get_original_reward(self):
            return np.full(1, 7.0)

    model = make(SAC, Shifted(make_vec_env("Pendulum-v0"))).learn(5)
    assert {row[2] for row in model.replay_buffer.storage} == {7}


def test_hers_settings_can_change_while_it_learns():
    model = HER("MlpPolicy", BitFlippingEnv(4, max_steps=4), DQN)
    model.learn(20, lambda *_: assigned(model, n_sampled_goal=0))
    assert 16 < len(model.replay_buffer) <= 20


def test_a_callbacks_own_update_locals_hears_each_step():
    class Listening(BaseCallback):
        def update_locals(self, locals_):
            steps.append(locals_["step"])

    steps = []
    make(DQN).learn(3, [Listening()])
    assert steps == [0, 1, 2]


def test_a_render_mode_is_the_default_of_render():
    env = gym.make("FrozenLake-v0", render_mode="ansi")
    env.reset()
    assert "FHFH" in env.render() and env.reward_range == (0, 1)


UNCALLED = [
    (HindsightExperienceReplayWrapper, "_sample_achieved_goal", lambda cls: cls(None, 4, None, None)),
    (HER, "_create_replay_wrapper", lambda cls: cls("MlpPolicy", BitFlippingEnv(4), DQN).learn(1)),
    (DDPG, "_setup_critic_optimizer", lambda cls: cls("MlpPolicy", "Pendulum-v0")),
    (PPO2, "_save_to_file", lambda cls: cls("MlpPolicy", "CartPole-v0")),
    (DummyVecEnv, "_obs_from_buf", lambda cls: cls([cartpole])),
    (OpenAINormalize, "_normalize_observation", lambda cls: cls(DummyVecEnv([cartpole]))),
    (VecCheckNan, "_check_val", lambda cls: cls(DummyVecEnv([cartpole]))),
    (gym.wrappers.FrameStack, "_get_observation", lambda cls: cls(cartpole(), 2)),
    (bench.Monitor, "update", lambda cls: cls(cartpole(), None)),
    (gym.wrappers.Monitor, "_after_step", lambda cls: cls(cartpole(), None)),
]


@pytest.mark.parametrize(("base", "name", "use"), UNCALLED)
def test_a_method_that_nothing_would_call_is_refused(base, name, use):
    with pytest.raises(UserError, match=rf"Own\.{name} would never be called"):
        use(type("Own", (base,), {name: lambda self: None}))


def test_such_a_method_is_allowed_if_the_script_calls_it():
    class Own(DummyVecEnv):
        def _obs_from_buf(self):
            return 7

        def reset(self):
            return [self._obs_from_buf() for _ in self.envs]

    assert Own([cartpole]).reset() == [7]


@pytest.mark.parametrize(("algorithm", "name"), [(DQN, "act"), (PPO2, "_train_step"), (A2C, "learning_rate_schedule")])
def test_a_function_that_is_assigned_in_vain_is_refused(algorithm, name):
    with pytest.raises(UserError, match=f"{name} would never be called"):
        assigned(make(algorithm), **{name: print}).learn(1)


def changed_while_learning(model, **values):
    model.learn(4, lambda *_: assigned(model, **values))


def policy(cls, **kwargs):
    cls(None, None, None, 1, 1, None, **kwargs)


REFUSED = {
    "model.policy_kwargs": lambda: assigned(make(A2C), policy_kwargs={"layers": [3]}).learn(8),
    "model.seed": lambda: changed_while_learning(make(DQN), seed=3),
    "model.normalize_observations": lambda: assigned(make(DDPG), normalize_observations=False).learn(1),
    "priorities": lambda: assigned(make(SAC), replay_buffer=PrioritizedReplayBuffer(99, 1.0)).learn(48),
    "memory_policy": lambda: make(DDPG, memory_policy=object).learn(1),
    "logp": lambda: make(PPO2).action_probability(STILL, logp=True),
}
IDLE = {
    "model.exploration_final_eps": lambda: changed_while_learning(make(DQN), exploration_final_eps=0.5),
    "model.buffer_size": lambda: changed_while_learning(make(SAC), buffer_size=9),
    "empty replay_buffer": lambda: make(DQN).learn(2).learn(2),
    "enable_popart": lambda: make(DDPG, enable_popart=True).learn(1),
    "target_entropy": lambda: make(SAC, ent_coef=0.1, target_entropy=-3).learn(1),
    "log_interval": lambda: make(PPO1, verbose=1).learn(1, log_interval=5),
    "arrays in the list": lambda: (model := make(A2C)).load_parameters([*model.get_parameters().values(), STILL]),
    "does not mask actions": lambda: make(DQN).predict(STILL, mask=[1, 0]),
    "net_arch and act_fun with a CNN": lambda: policy(CnnPolicy, net_arch=[8]),
    "layers beside net_arch": lambda: policy(MlpPolicy, net_arch=[8], layers=[4]),
    "rest of net_arch": lambda: policy(MlpPolicy, net_arch=[{"pi": [8], "qf": [8]}]),
    "cnn_extractor": lambda: policy(MlpPolicy, cnn_extractor=print),
    "reg_weight": lambda: make(SAC, policy_kwargs={"reg_weight": 0.1}),
    "wrapper_kwargs": lambda: cmd_util.make_env("CartPole-v0", "classic_control", wrapper_kwargs={"scale": True}),
    "num_layers": lambda: ppo2.learn(
        network=models.mlp(), env=DummyVecEnv([cartpole]), total_timesteps=0, num_layers=3
    ),
    "width": lambda: cartpole().render("rgb_array", width=84),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_cannot_be_honoured_is_refused_by_name(name):
    with pytest.raises(UserError, match=name):
        REFUSED[name]()


@pytest.mark.parametrize("algorithm", [PPO1, A2C, DQN, SAC, DDPG])
def test_a_seed_that_comes_after_the_constructor_draws_the_weights_too(algorithm):
    expected = digest_of(make(algorithm, seed=5).learn(48).network)
    assert digest_of(make(algorithm, seed=None).learn(48, seed=5).network) == expected
    assert digest_of(assigned(make(algorithm, seed=None), seed=5).learn(48).network) == expected


def test_a_late_seed_leaves_weights_that_the_script_has_set():
    model = make(A2C, seed=None)
    next(model.network.parameters()).data.fill_(1)
    before = flat(model)
    assert (flat(model.learn(0, seed=5)) == before).all()


def test_dqn_learns_from_the_buffer_that_the_script_assigns():
    buffer = ReplayBuffer(77)
    assert assigned(make(DQN, prioritized_replay=False), replay_buffer=buffer).learn(3).replay_buffer is buffer
    assert len(buffer) == 3


def test_a_model_does_not_train_on_without_a_setting_that_was_code(tmp_path):
    noise = type("Own", (NormalActionNoise,), {})(np.zeros(1), np.ones(1))
    make(SAC, action_noise=noise).save(tmp_path / "first")
    SAC.load(tmp_path / "first").save(path := tmp_path / "second")
    env = make(SAC).env
    with pytest.raises(UserError, match="action_noise was code"):
        SAC.load(path, env).learn(1)
    assert SAC.load(path, env, action_noise=None).learn(1).num_timesteps == 1
    assert assigned(SAC.load(path, env), action_noise=noise).learn(1).num_timesteps == 1


@pytest.mark.parametrize("name", IDLE)
def test_what_has_no_effect_is_named_once(name, capsys):
    IDLE[name]()
    assert capsys.readouterr().err.count(name) == 1


@pytest.mark.parametrize("algorithm", [PPO2, PPO1, DQN, SAC, DDPG])
def test_plain_use_gets_no_notice(algorithm, tmp_path, capsys):
    model = make(algorithm, policy_kwargs={"layers": [8]})
    model.save(tmp_path / "model")
    model = algorithm.load(tmp_path / "model", model.env, gamma=0.9, policy_kwargs={"layers": [8]})
    model.learn(64, lambda *_: assigned(model, gamma=0.8))
    assert not capsys.readouterr().err


def test_load_takes_an_activation_and_names_what_it_cannot_use(tmp_path, capsys):
    make(DDPG).save(path := tmp_path / "model.zip")
    model = DDPG.load(path, custom_objects={"policy_kwargs": {"act_fun": "tanh"}}, learning_rate=0.1)
    assert model.network.architecture.activation == "tanh" and "no setting learning_rate" in capsys.readouterr().err
    for name, changes in {
        "layers": {"policy_kwargs": {"layers": [3]}},
        "LnMlpPolicy": {"policy": "LnMlpPolicy"},
        "normalize_observations": {"normalize_observations": False},
    }.items():
        with pytest.raises(UserError, match=f"{name} cannot change"):
            DDPG.load(path, custom_objects=changes)


def test_an_evaluation_refuses_to_play_without_the_policys_step(tmp_path):
    PPO2(type("Masked", (MlpPolicy,), {"step": None}), "CartPole-v0").save(path := tmp_path / "model.zip")
    with pytest.raises(UserError, match=r"Masked\.step"):
        open_subject(path)
    assert open_subject(path, type("Flags", (), {"without": ["step"]})).env_ids == ["CartPole-v0"]


@pytest.mark.parametrize(("name", "cls"), [("MlpPolicy", MlpPolicy), ("DQN_MlpPolicy", QPolicy)])
def test_an_earlier_pickle_finds_a_stock_policy(name, cls):
    assert pickle.loads(f"cbaselines_compat.legacy.models.policies\n{name}\n.".encode()) is cls


def test_threads_that_were_set_before_the_import_are_kept(tmp_path):
    (script := tmp_path / "script.py").write_text(
        "import torch\n"
        f"torch.set_num_{'threads'}(37)\n"  # In two parts, so that this file does not pass for such a script.
        "from stable_baselines import A2C\n"
        "A2C('MlpLstmPolicy', 'CartPole-v0').learn(5, lambda *_: print('threads', torch.get_num_threads()) or False)\n"
    )
    assert "threads 37" in run(
        script, env={"OMP_NUM_THREADS": "64", "MKL_NUM_THREADS": "64", "CUDA_VISIBLE_DEVICES": ""}
    )
