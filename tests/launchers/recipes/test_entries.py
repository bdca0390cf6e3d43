"""What an entry's keys mean, what flags change of them, and what is refused."""

import numpy as np
import pytest

from baselines_compat.algorithms.config import value_at
from baselines_compat.envs.spaces import Box
from baselines_compat.parallel.exits import Exit
from baselines_compat.support.errors import UserError
from launchers.job.settings import check_continues
from launchers.recipes.recipe import RewardScaling
from tests.launchers.recipes.asking import asked, settled, write

VECTORS = Box(-1, 1, (3,))
FRAMES = Box(0, 255, (84, 84, 4), np.uint8)
OU = "noise_type: ornstein-uhlenbeck; noise_std: 0.5"
OWN_WRAPPER = "env_wrapper: [{own.wrappers.Shift: {by: 2}}, utils.wrappers.TimeFeatureWrapper]"


@pytest.mark.parametrize(
    ("algo", "entry", "words", "expected"),
    [
        ("ppo", "n_envs: 3; n_timesteps: !!float 2e5", "", {"num_envs": 3, "num_timesteps": 200_000}),
        ("ppo", "n_envs: 3; lam: 0.5", "--num-envs 2 --lam 0.7", {"num_envs": 2, "lam": 0.7}),
        ("ppo", "n_timesteps: 5", "--num-timesteps 1e6", {"num_timesteps": 10**6, "normalize": False}),
        ("ppo", "n_steps: 5", "--nminibatches 1", {"n_steps": 5}),
        ("ppo", "cliprange_vf: -1; max_grad_norm: null", "", {"clip_value": False, "max_grad_norm": None}),
        ("ppo", "frame_stack: 4", "", {"frame_stack": 4}),
        ("ppo", "env_wrapper: utils.wrappers.TimeFeatureWrapper", "", {"wrapper": ["TimeFeatureWrapper"]}),
        ("ppo", OWN_WRAPPER, "--wrapper own:Other", {"wrapper": ["own:Other"]}),
        ("acer", "n_envs: 2; buffer_size: 1e3", "--num-envs 4", {"buffer_size": 4000, "replay_start": 4000}),
        ("acer", "n_envs: 2", "--buffer-size 9000", {"buffer_size": 9000}),
        ("trpo", "timesteps_per_batch: 1024", "--n-steps 256", {"n_steps": 256, "nminibatches": 2}),
        ("ddpg", "memory_limit: 700", "", {"buffer_size": 700}),
        ("ddpg", "noise_type: adaptive-param; noise_std: 0.3", "", {"param_noise_std": 0.3, "noise_std": 0}),
        ("td3", "noise_type: normal; noise_std: 0.3", "", {"noise_std": 0.3, "ou_noise": False}),
        ("sac", OU, "--noise-std 0.1", {"noise_std": 0.1, "ou_noise": True, "recipe.ou_dt": 0.01}),
        ("sac", "model_class: sac; n_sampled_goal: 2", "", {"her": True, "n_sampled_goal": 2, "normalize": False}),
    ],
)
def test_keys_and_flags(algo, entry, words, expected, tmp_path):
    flat = asked(tmp_path, algo, entry, words).flat()
    assert {name: flat[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("algo", "entry", "words", "expected"),
    [
        ("ppo", "learning_rate: lin_1e-3; cliprange: lin_0.4", "", {"learning_rate": 2.5e-4, "cliprange": 0.1}),
        ("ppo", "learning_rate: lin_1e-3; cliprange: 0.4", "", {"learning_rate": 2.5e-4, "cliprange": 0.4}),
        ("ppo", "learning_rate: 1e-3; cliprange: lin_0.4", "", {"learning_rate": 1e-3, "cliprange": 0.1}),
        ("ppo", "cliprange_vf: lin_0.8", "", {"cliprange": 0.2, "cliprange_vf": 0.2}),
        ("ppo", "learning_rate: lin_1e-3", "--no-anneal", {"learning_rate": 1e-3}),
        ("ppo", "learning_rate: lin_1e-3", "--anneal", {"learning_rate": 2.5e-4, "cliprange": 0.05}),
        ("sac", "learning_rate: lin_1e-3", "--learning-rate 0.4", {"learning_rate": 0.1}),
        ("a2c", "learning_rate: 1; lr_schedule: middle_drop", "", {"learning_rate": 0.075}),
    ],
)
def test_schedules_with_a_quarter_left(algo, entry, words, expected, tmp_path):
    chosen = asked(tmp_path, algo, entry, words)
    config = chosen.recipe.scheduled(chosen.config)
    scale = 0.25 if getattr(config, "anneal", False) else 1
    assert {name: scale * value_at(getattr(config, name), 0.25) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("algo", "entry", "words", "expected"),
    [
        ("ppo", "policy: CustomMlpPolicy", "", {"actor": (16,), "critic": (16,), "activation": "tanh"}),
        ("sac", "policy: CustomSACPolicy", "", {"actor": (256, 256), "critic": (256, 256)}),
        ("sac", "policy: CustomSACPolicy", "--hidden-size 8 --layer-norm", {"actor": (8, 8), "layer_norm": True}),
        ("dqn", "policy: CustomDQNPolicy", "", {"actor": (64,), "critic": (64,), "layer_norm": True, "dueling": True}),
        ("dqn", "policy: LnMlpPolicy", "--no-dueling", {"critic": (), "layer_norm": True, "dueling": False}),
        ("td3", "policy_kwargs: dict(layers=[400, 300])", "--actor-layers 5", {"actor": (5,), "critic": (400, 300)}),
        (
            "ppo",
            "policy_kwargs: dict(act_fun=tf.nn.relu, net_arch=[32, dict(pi=[8], vf=[4, 2])])",
            "",
            {"shared": (32,), "actor": (8,), "critic": (4, 2), "activation": "relu"},
        ),
        ("a2c", "policy: MlpLnLstmPolicy; policy_kwargs: {n_lstm: 9}", "", {"lstm": 9, "lstm_layer_norm": True}),
        ("ppo", "normalize: true", "", {"normalize": True, "clip": (-10, 10)}),
        ("ppo", "normalize: true", "--no-normalize", {"normalize": False, "clip": None}),
        ("ppo", "normalize: dict(clip_obs=3)", "", {"normalize": True, "clip": (-3, 3)}),
        ("ppo", "normalize: dict(norm_obs=False)", "", {"normalize": False}),
        ("dqn", "normalize: true", "", {"normalize": False}),
        ("dqn", "", "--normalize", {"normalize": True}),
        ("ddpg", "normalize: true", "", {"normalize": False, "clip": (-5, 5)}),
        ("ddpg", "observation_range: [-1, 2]", "--normalize", {"normalize": True, "clip": (-1, 2)}),
    ],
)
def test_networks(algo, entry, words, expected, tmp_path):
    architecture = asked(tmp_path, algo, entry, words).architecture(VECTORS)
    assert {name: getattr(architecture, name) for name in expected} == expected


def test_rewards_are_scaled_with_vec_normalizes_own_gamma(tmp_path):
    for algo in ("ppo", "acer", "sac"):
        assert asked(tmp_path, algo, "normalize: true; gamma: 0.5").recipe.rewards == RewardScaling(0.99, 10, 1e-8)
    assert asked(tmp_path, "ppo", "normalize: dict(gamma=0.9, clip_reward=2)").recipe.rewards[:2] == (0.9, 2)
    assert asked(tmp_path, "sac", "normalize: \"{'norm_obs': True, 'norm_reward': False}\"").recipe.rewards is None
    assert asked(tmp_path, "sac", "", "--normalize").recipe.rewards is None


@pytest.mark.parametrize(
    ("algo", "entry", "reason"),
    [
        ("ppo", "lr_schedule: linear", "does not take lr_schedule. The entry would fit --algo a2c or acktr or acer"),
        ("ppo", "noise_type: normal", "does not take noise_type"),
        ("ppo", "model_class: sac", "Give --algo sac"),
        ("ppo", "seed: 3", "cannot honour seed. Give --seed"),
        ("ppo", "gamma: 1.5", r"gamma \(--gamma\) must be from 0 to 1"),
        ("ppo", "gamma: .nan", "gamma must be a number"),
        ("ppo", "gamma: '0.9'", "gamma must be a number"),
        ("ppo", "model_class: 1", "model_class must be"),
        ("sac", "model_class: sac; frame_stack: 2", "--frame-stack does not fit --her"),
        ("ppo", "gamma: yes", "gamma must be a number"),
        ("ppo", "n_steps: 1.5", "n_steps must be a whole number"),
        ("ppo", "nminibatches: 0", "nminibatches must be an int of 1 or more"),
        ("ppo", "n_envs: 1e9", "n_envs must be a whole number from 1 to 10,000"),
        ("ppo", "n_timesteps:", "n_timesteps must be"),
        ("ppo", "learning_rate: exp_1e-3", "learning_rate must be a number of 0 or more, or lin_"),
        ("a2c", "learning_rate: lin_1e-3", "learning_rate must be a number"),
        ("a2c", "lr_schedule: [linear]", "lr_schedule must be one of linear"),
        ("ppo", "policy: Own", "no policy 'Own'"),
        ("td3", "policy: CustomSACPolicy", "is for --algo sac"),
        ("trpo", "policy: MlpLstmPolicy", "trpo cannot train"),
        ("trpo", "timesteps_per_batch: 1000", "timesteps_per_batch 1000 does not split"),
        ("ppo", "policy_kwargs: dict(layers=[64] * 2)", "policy_kwargs has the code"),
        ("ppo", "policy_kwargs: dict(layers=[1e9])", "Each size in policy_kwargs' layers"),
        ("ppo", "policy_kwargs: dict(act_fun=tf.nn.crelu)", "policy_kwargs .* crelu is not offered"),
        ("ppo", "policy_kwargs: dict(dueling=True)", "policy_kwargs .* does not take dueling"),
        ("ppo", "policy_kwargs: &a {layers: [*a]}", "policy_kwargs has more than 1,000 parts"),
        ("ppo", "normalize: dict(training=False)", "normalize takes only"),
        ("ppo", "normalize: maybe", "normalize has the code"),
        ("ppo", OWN_WRAPPER, r"import own.wrappers.* --wrapper 'own.wrappers:Shift\(by=2\)' --wrapper TimeFeature"),
        ("sac", "n_envs: 4", "n_envs is 4"),
        ("sac", "ent_coef: auto_0.1", "ent_coef must be"),
        ("sac", "noise_type: adaptive-param; noise_std: 1", "noise_type must be"),
        ("sac", "noise_type: normal", "noise_std must be"),
        ("ddpg", "reward_scale: 2", "cannot honour reward_scale"),
        ("gail", "", "for the zoo's algorithms"),
        ("ppo", "gamma: 0.9; gamma: 0.8", "line 5: gamma is given twice"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(algo, entry, reason, tmp_path):
    with pytest.raises(UserError, match=reason):
        asked(tmp_path, algo, entry)


@pytest.mark.parametrize(
    "entry",
    [
        "policy_kwargs: dict(layers=open('{}', 'w'))",
        "normalize: open('{}', 'w')",
        "gamma: !!python/object/apply:builtins.open ['{}', w]",
    ],
)
def test_no_code_is_run(entry, tmp_path):
    with pytest.raises(UserError):
        asked(tmp_path, "ppo", entry.format(tmp_path / "made"))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (None, "cannot be read: No such file"),
        (b"", "has no entries"),
        (b"\xff\xd8\xff", "not text in UTF-8"),
        (b"#" * (2**20 + 1), "more than 1,048,576 bytes"),
        (b"CartPole-v1: !!float many", "does not fit its tag"),
        (b"CartPole-v1:\ngamma: 1", "no settings indented below CartPole-v1"),
        (b"CartPole-v0: {}\natari: {}", "no entry for CartPole-v1.* such as CartPole-v0"),
    ],
    ids=range(7),
)
def test_bad_files(content, reason, tmp_path):
    if content is not None:
        (tmp_path / "own.yml").write_bytes(content)
    with pytest.raises(UserError, match=reason):
        settled(tmp_path / "own.yml", "")


def test_which_entry_is_taken(tmp_path):
    path = tmp_path / "own.yml"
    path.write_text(
        "atari: &all {policy: CnnPolicy, n_timesteps: 1}\n"
        "PongNoFrameskip-v4: {<<: *all, n_timesteps: 2}\n"
        "Walk-v0: {policy: MlpPolicy, n_timesteps: 3}\n"
    )
    breakout = settled(path, "--env BreakoutNoFrameskip-v4 --protocol torchrl", "run_atari")
    network = breakout.architecture(FRAMES)
    assert (breakout.num_timesteps, network.extractor, network.normalize) == (1, "cnn", True)
    assert settled(path, "--env PongNoFrameskip-v4", "run_atari").num_timesteps == 2
    assert settled(path, "--env tests.launchers.own_env:Walk-v0").num_timesteps == 3
    assert settled(path, "--env Acrobot-v1 --config-entry Walk-v0").num_timesteps == 3
    with pytest.raises(UserError, match="has both atari and PongNoFrameskip-v4"):
        settled(path, "--env BreakoutNoFrameskip-v4,PongNoFrameskip-v4", "run_atari")
    with pytest.raises(UserError, match="Use launchers.run_atari"):
        settled(path, "--env PongNoFrameskip-v4")


def test_a_trained_agents_file_is_its_own_entry(tmp_path):
    pairs = "- - [n_timesteps, 500.0]\n  - [policy, MlpPolicy]\n  - [lam, 0.5]\n"
    (tmp_path / "config.yml").write_text(f"!!python/object/apply:collections.OrderedDict\n{pairs}")
    chosen = settled(tmp_path / "config.yml", "")
    assert (chosen.num_timesteps, chosen.config.lam) == (500, 0.5)


def test_another_algorithms_file_does_not_train_ppo_by_default(tmp_path):
    path = write(tmp_path / "a2c.yml", "")
    with pytest.raises(Exit, match="named after a2c.* Give --algo"):
        settled(path, "")
    assert settled(path, "--algo ppo").algo == "ppo"


def test_ranks_never_change_the_experiment(tmp_path):
    with pytest.raises(UserError, match="1 envs cannot be split over 2 ranks"):
        asked(tmp_path, "sac", "", ranks=2)
    with pytest.raises(UserError, match="LSTM"):
        asked(tmp_path, "ppo", "policy: MlpLstmPolicy; n_envs: 4", ranks=2)


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("lam: 0.5", "lam: 0.6", "--lam was 0.5, and is now 0.6"),
        ("learning_rate: lin_1", "learning_rate: 1", "schedule.learning_rate was linear_schedule, and is now not set"),
        ("", "policy_kwargs: dict(act_fun=tf.nn.relu)", "network.activation was not set, and is now relu"),
        ("normalize: true", "normalize: dict(gamma=0.5)", "normalize.gamma was not set"),
    ],
)
def test_a_resume_refuses_a_changed_entry(before, after, reason, tmp_path):
    stored = asked(tmp_path, "ppo", before).flat()
    with pytest.raises(UserError, match=reason):
        check_continues(stored, asked(tmp_path, "ppo", after), tmp_path)
