"""An entry gives the Config and the network that the old class has when the zoo's train.py builds it."""

import gym
import numpy as np
import pytest
import stable_baselines
from stable_baselines.common.vec_env import DummyVecEnv

from baselines_compat.algorithms.config import value_at
from baselines_compat.experience.progress import Progress
from tests.launchers.recipes.asking import asked

# A launcher reaches the same ends by other fields, which the tests below compare.
OTHERWISE = "learning_rate anneal minibatch_size nminibatches standardize_over_ranks random_action".split()
CASES = {
    "ppo": ("PPO2", 2, {"n_steps": 8, "nminibatches": 2, "lam": 0.8, "cliprange_vf": 0.3}),
    "a2c": ("A2C", 2, {"lr_schedule": "double_linear_con", "alpha": 0.9}),
    "acktr": ("ACKTR", 2, {"gae_lambda": 0.9, "policy_kwargs": {"net_arch": [8, {"vf": [4]}]}}),
    "acer": ("ACER", 2, {"buffer_size": 600, "replay_start": 100}),
    "trpo": ("TRPO", 1, {"timesteps_per_batch": 256, "entcoeff": 0.1, "vf_iters": 1}),
    "dqn": ("DQN", 1, {"prioritized_replay": True, "exploration_fraction": 0.5, "policy_kwargs": {"dueling": False}}),
    "sac": ("SAC", 1, {"ent_coef": 0.1, "policy_kwargs": {"layers": [8], "act_fun": "elu"}}),
    "td3": ("TD3", 1, {"policy_delay": 3, "batch_size": 50}),
    "ddpg": ("DDPG", 1, {"nb_train_steps": 7, "normalize_observations": True, "normalize_returns": True}),
}


@pytest.mark.parametrize("has_arguments", [False, True])
@pytest.mark.parametrize("algo", CASES)
def test_the_settings_are_the_old_class(algo, has_arguments, tmp_path):
    name, envs, arguments = CASES[algo]
    arguments = arguments if has_arguments else {}
    chosen = asked(
        tmp_path, algo, "; ".join(f"{key}: {value}" for key, value in (arguments | {"n_envs": envs}).items())
    )
    env = DummyVecEnv([lambda: gym.make(chosen.env)] * envs)
    model = getattr(stable_baselines, name)("MlpPolicy", env, **arguments)
    model.learn(10_000, callback=lambda *_: False)
    old, ours = model.learner.config, chosen.recipe.scheduled(chosen.config)

    assert chosen.architecture(env.observation_space) == model.network.architecture
    differing = {field for field, value in vars(ours).items() if value != getattr(old, field)} - {*OTHERWISE}
    if algo == "dqn":
        learner = chosen.algorithm(model.network, ours, model.learner.world)
        for steps in (0, 700, 9000):
            assert learner.epsilon(Progress(10_000, 1, steps)) == pytest.approx(old.epsilon_schedule(steps))
            assert learner.beta(Progress(10_000, 1, steps)) == pytest.approx(old.beta_schedule(steps))
        differing -= {"epsilon_schedule", "beta_schedule"}
    if algo == "sac":
        assert (ours.target_entropy, old.target_entropy) == ("auto", -1)
        differing.remove("target_entropy")
    if algo in ("dqn", "sac", "td3", "ddpg"):
        assert not ours.bootstrap
        # The old class keeps these itself.
        for field in differing - {"bootstrap", "hidden_size", "dueling"}:
            assert getattr(ours, field) == getattr(model, field)
    else:
        assert differing == set()
    if hasattr(old, "nminibatches"):
        assert envs * ours.n_steps // ours.nminibatches == old.minibatch_size
    if hasattr(old, "learning_rate"):
        for left in np.linspace(1, 0.1, 5):
            model.num_timesteps = round(10_000 * (1 - left))
            rate = value_at(ours.learning_rate, left) * (left if getattr(ours, "anneal", False) else 1)
            # The old classes read their schedules up to a rollout later.
            assert rate == pytest.approx(value_at(old.learning_rate, left), abs=0.005 * chosen.config.learning_rate)
