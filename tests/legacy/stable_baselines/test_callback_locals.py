"""What callbacks find in `locals`. But for those marked as ours, these tests pass on the old stack too."""

import copy

import gym
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from stable_baselines import A2C, ACER, ACKTR, DDPG, DQN, GAIL, PPO1, PPO2, SAC
from stable_baselines.common.callbacks import BaseCallback
from stable_baselines.common.vec_env import DummyVecEnv
from stable_baselines.gail import ExpertDataset


def short(name="CartPole-v1"):
    return gym.wrappers.TimeLimit(gym.make(name).unwrapped, 5)


def pair(name="CartPole-v1"):
    return DummyVecEnv([lambda: short(name)] * 2)


class Look(BaseCallback):
    """Copies some names at each event, with what `also` makes of the model then."""

    def __init__(self, names, also=None, at=("step", "rollout_start", "rollout_end")):
        super().__init__()
        self.names, self.also = names.split(), also
        self.seen = {event: [] for event in at}

    def look(self, event):
        if event in self.seen:
            found = copy.deepcopy({name: self.locals[name] for name in self.names if name in self.locals})
            if self.also and event == "step":
                found["also"] = self.also(self.model, self.locals)
            self.seen[event].append(found)
        return True

    def _on_step(self):
        return self.look("step")

    def _on_rollout_start(self):
        self.look("rollout_start")

    def _on_rollout_end(self):
        self.look("rollout_end")


def seen(model, steps, *args, **kwargs):
    look = Look(*args, **kwargs)
    model.learn(steps, callback=look)
    return look.seen


@pytest.mark.parametrize("name", ["CartPole-v1", "Pendulum-v0"])
def test_ppo2_shows_what_the_weights_that_acted_made_of_each_step(name):
    def judge(model, names):
        observations = names["mb_obs"][-1]
        return model.value(observations), model.action_probability(observations, actions=names["actions"], logp=True)

    def run(**options):
        names = "mb_obs mb_actions mb_rewards mb_values mb_dones mb_neglogpacs values neglogpacs actions"
        return seen(PPO2("MlpPolicy", pair(name), n_steps=8, learning_rate=0.01, seed=0), 32, names, **options)

    steps = run(also=judge)["step"]
    for index, step in enumerate(steps):
        assert (len(step["mb_obs"]), len(step["mb_rewards"])) == (index % 8 + 1, index % 8)
        assert_array_equal(step["mb_dones"][-1], [index in (5, 10, 15)] * 2)
        assert_array_equal(step["mb_actions"][-1], step["actions"])
        assert_allclose(step["values"], step["also"][0], atol=1e-5)
        assert_allclose(step["neglogpacs"], -step["also"][1].ravel(), atol=1e-5)
    # This callback first looks once the weights have changed.
    late = run(at=["rollout_start"])["rollout_start"][1]
    for key in ("mb_obs", "mb_values", "mb_neglogpacs"):
        assert_allclose(late[key], steps[7][key], atol=1e-5)


@pytest.mark.parametrize("algorithm, returns", [(A2C, "rewards"), (ACKTR, "returns")])
def test_a_rollouts_end_has_flat_batches_and_the_losses_before(algorithm, returns):
    model = algorithm("MlpPolicy", pair(), n_steps=8, gamma=0.5)
    found = seen(model, 32, "obs masks true_reward mb_obs value_loss " + returns, lambda m, n: m.value(n["obs"]))
    first, second = found["rollout_end"]
    assert_array_equal(first["obs"][8:], np.array(first["mb_obs"])[:, 1])
    assert np.flatnonzero(first["masks"]).tolist() == [5, 13]
    assert_allclose(first[returns][2:5], [1.75, 1.5, 1], atol=1e-5)
    assert_allclose(first[returns][[7, 15]], 1 + 0.5 * found["step"][7]["also"], atol=1e-5)
    assert_array_equal(found["step"][8]["true_reward"], np.ones(16))
    assert "value_loss" not in found["step"][15] and second["value_loss"] > 0


def test_acer_has_a_row_for_each_env():
    found = seen(ACER("MlpPolicy", pair(), n_steps=8), 32, "obs mus steps", lambda m, n: m.proba_step(n["mb_obs"][-1]))
    end = found["rollout_end"][1]
    assert end["obs"].shape == (2, 9, 4) and end["steps"] == 16
    assert_allclose(end["mus"][:, 3], found["step"][11]["also"], atol=1e-6)


def test_ppo1_counts_episodes_across_rollouts():
    names = "observation observations vpred ep_rets ep_lens cur_ep_ret step dones action"
    model = PPO1("MlpPolicy", short(), timesteps_per_actorbatch=8, optim_batchsize=8)
    found = seen(model, 16, names, lambda m, n: m.policy_pi.value(n["observations"][n["i"]][None]))
    for index, step in enumerate(found["step"]):
        assert (step["step"], step["cur_ep_ret"], step["action"].shape) == (index, index % 5, (1,))
        assert_allclose(step["vpred"], step["also"], atol=1e-5)
    end = found["rollout_end"][1]
    assert end["ep_rets"] == end["ep_lens"] == [5, 5] and np.flatnonzero(end["dones"]).tolist() == [1, 6]
    follows = [np.allclose(found["step"][8 + row]["observation"], end["observations"][row + 1]) for row in range(3)]
    assert follows == [True, False, True]


def test_gail_shows_the_discriminators_rewards():
    steps = {"obs": np.zeros((40, 4)), "actions": np.zeros((40, 1)), "episode_starts": np.arange(40) % 10 == 0}
    dataset = ExpertDataset(traj_data=dict(steps, episode_returns=np.zeros(4)), sequential_preprocessing=True)
    model = GAIL("MlpPolicy", short(), dataset, g_step=1, timesteps_per_batch=8)

    def judge(model, names):
        return model.reward_giver.get_reward(names["observations"][names["i"]], names["action"][0])

    found = seen(model, 16, "reward ep_rets ep_true_rets", judge)
    rewards = [step["reward"].item() for step in found["step"]]
    assert_allclose(rewards, [step["also"].item() for step in found["step"]], atol=1e-5)
    end = found["rollout_end"][1]
    assert_allclose(np.ravel(end["ep_rets"]), [sum(rewards[5:10]), sum(rewards[10:15])], atol=1e-5)
    assert end["ep_true_rets"] == [5, 5]


def test_dqn_shows_its_latest_batch():
    model = DQN("MlpPolicy", short(), learning_rate=0, gamma=0, learning_starts=7, batch_size=4, train_freq=4)
    names = "obs new_obs obs_ obses_t actions rewards td_errors update_eps num_episodes mean_100ep_reward"
    steps = seen(model, 20, names)["step"]
    assert ["td_errors" in step for step in steps] == [False] * 8 + [True] * 12
    last = steps[-1]
    q_values = model.step_model.step(last["obses_t"])[1]
    assert_allclose(last["td_errors"], q_values[range(4), last["actions"]] - last["rewards"], atol=1e-5)
    assert_allclose([step["update_eps"] for step in steps[:3]], [1, 0.51, 0.02])
    assert [step["num_episodes"] for step in steps[4:6]] == [1, 2]
    assert [step["mean_100ep_reward"] for step in steps[4:6]] == [-np.inf, 5]
    assert_allclose(steps[3]["obs_"], steps[2]["obs"], atol=1e-6)


def test_sac_shows_the_losses_of_its_latest_round():
    model = SAC("MlpPolicy", short("Pendulum-v0"), learning_starts=7, batch_size=4, train_freq=8, gradient_steps=2)
    steps = seen(model, 10, "infos_values mb_infos_vals n_updates num_episodes mean_reward reward")["step"]
    assert (steps[7]["infos_values"], steps[7]["n_updates"], steps[8]["n_updates"]) == ([], 0, 2)
    assert np.shape(steps[8]["mb_infos_vals"]) == (2, 7)
    assert dict(zip(model.infos_names, steps[8]["infos_values"], strict=True))["ent_coef"] == pytest.approx(1, abs=0.01)
    assert steps[5]["num_episodes"] == 1
    assert steps[5]["mean_reward"] == round(float(sum(step["reward"] for step in steps[:5])), 1)


def test_ddpg_shows_its_critics_values():
    def judge(model, names):
        observations = names["obs"][None]
        return model.policy_tf.value(observations, model.policy_tf.step(observations))

    model = DDPG("MlpPolicy", short("Pendulum-v0"), nb_rollout_steps=8, nb_train_steps=2, batch_size=4)
    names = "q_value epoch_qs episode_reward episode_step episodes total_steps reward epoch_critic_losses critic_loss"
    steps = seen(model, 12, names, judge)["step"]
    last = steps[-1]
    assert (last["episodes"], last["episode_step"], last["total_steps"]) == (2, 1, 11)
    assert last["episode_reward"] == pytest.approx(steps[10]["reward"])
    assert_allclose(np.ravel(last["epoch_qs"]), [step["also"][0] for step in steps[:-1]], atol=1e-6)
    assert last["q_value"].shape == (1, 1) and last["epoch_critic_losses"][1:] == [last["critic_loss"]]


def test_a_callback_may_add_to_the_rewards():
    class Bonus(Look):
        def _on_step(self):
            self.locals["rewards"] += 1

    bonus = Bonus("true_reward")
    A2C("MlpPolicy", pair()).learn(10, callback=bonus)
    assert_array_equal(bonus.seen["rollout_end"][0]["true_reward"], np.full(10, 2))


def test_ours_works_out_nothing_that_nobody_reads(monkeypatch):
    class Quiet(BaseCallback):
        def update_locals(self, locals_):
            self.locals.update(locals_)

    monkeypatch.setattr("baselines_compat.legacy.stable_baselines.callback_locals.mapping.View.find", None)
    PPO2("MlpPolicy", pair(), n_steps=8).learn(16, callback=[Quiet(), BaseCallback()])


def test_ours_gives_advice_for_what_it_lacks():
    def ask(names, _):
        with pytest.raises(KeyError, match="logger's rows"):
            names["values_ops"]
        with pytest.raises(KeyError, match="at this point"):
            names["masks"]
        with pytest.raises(ValueError, match="read-only"):
            names["mb_obs"][0] += 1
        assert "mus" in dict(names) and names.get("masks") is None

    ACER("MlpPolicy", pair(), n_steps=4).learn(8, callback=ask)
