import numpy as np
import pytest
import torch

from baselines_compat.algorithms.acer import ACER, ACERConfig
from baselines_compat.algorithms.acktr import ACKTR, ACKTRConfig
from baselines_compat.algorithms.ppo import PPO, PPOConfig, clipped_policy_loss, clipped_value_loss
from baselines_compat.envs import Env, spaces
from baselines_compat.envs.replay import Replayable
from baselines_compat.envs.state import Resumable
from baselines_compat.envs.time_limit import TimeLimit
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.streams import Streams
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.kinds import build
from baselines_compat.networks.weights import weights_of
from baselines_compat.parallel.world import World
from baselines_compat.training.snapshot import restore_snapshot, take_snapshot
from baselines_compat.training.trainer import Trainer
from baselines_compat.vec import DummyVecEnv


class Counter(Env):
    observation_space, action_space = spaces.Box(0, 9, (1,)), spaces.Discrete(2)

    def reset(self):
        self.count = 0
        return [0]

    def step(self, action):
        self.count += 1
        return [self.count], 1.0, self.count == 3, {}


def make_trainer(limit, lstm, total):
    network = build(Counter.observation_space, Counter.action_space, Architecture(lstm=lstm))
    network.initialize(0)
    config = PPOConfig(n_steps=4, nminibatches=1, gamma=0.5, lam=1.0, anneal=False)
    return trainer_of(PPO(network, config, World()), limit, total)


def make_algorithm(kind, config):
    network = build(Counter.observation_space, Counter.action_space, kind.architecture(config, images=False))
    network.initialize(0)
    return kind(network, config, World())


def trainer_of(algorithm, limit, total):
    env = DummyVecEnv([lambda: Resumable(Replayable(TimeLimit(Counter(), limit), 0))])
    algorithm.attach(env, Streams(0, range(1)))
    return Trainer(algorithm, Collector(env), Progress(total, stride=1))


@pytest.mark.parametrize("lstm", [0, 5])
@pytest.mark.parametrize(("limit", "bootstraps"), [(2, True), (3, False)])
def test_only_a_time_limit_is_bootstrapped(limit, bootstraps, lstm):
    trainer = make_trainer(limit, lstm, total=4)
    algorithm = trainer.algorithm
    rollout = algorithm.rollout(trainer.collector.collect(algorithm, trainer.progress, lambda step: None))
    memory = algorithm.network.initial_lstm_state(1)
    values = [algorithm.network(torch.tensor([[float(seen)]]), memory)[1].item() for seen in range(limit + 1)]
    beyond = values[-1] if bootstraps else 0
    assert values[-1] != 0
    assert rollout.returns[0] == pytest.approx(sum(0.5**step for step in range(limit)) + 0.5**limit * beyond)


@pytest.mark.parametrize(("limit", "bootstraps"), [(2, True), (3, False)])
def test_acer_adds_the_value_of_what_a_time_limit_cut_off_to_the_last_reward(limit, bootstraps):
    acer = make_algorithm(ACER, ACERConfig(n_steps=limit, gamma=0.5))
    trainer = trainer_of(acer, limit, total=limit)
    trajectory = acer.trajectory(trainer.collector.collect(acer, trainer.progress, lambda step: None))
    logits, q = acer.network.heads(torch.tensor([[float(limit)]]), None)
    value = (logits.softmax(-1) * q).sum().item()
    assert abs(value) > 1e-4
    assert trajectory.rewards.ravel() == pytest.approx([1] * (limit - 1) + [1 + 0.5 * value * bootstraps])


@pytest.mark.parametrize(
    ("kind", "config", "compared"),
    [
        # The average policy changes the network only where the trust region binds, so it is compared itself.
        (ACER, ACERConfig(n_steps=4, anneal=False, replay_ratio=0), "average"),
        # The factors' decomposition is needed only where a stop falls between two of them.
        (ACKTR, ACKTRConfig(n_steps=4, anneal=False, kfac_update=10), "network"),
    ],
    ids=["acer", "acktr"],
)
def test_a_resume_keeps_what_only_later_updates_need(kind, config, compared):
    whole, first, second = (trainer_of(make_algorithm(kind, config), 3, total) for total in (100, 88, 100))
    whole.run()
    first.run()
    assert restore_snapshot(second, take_snapshot(first)) == []
    second.run()
    resumed, undisturbed = (weights_of(getattr(trainer.algorithm, compared)) for trainer in (second, whole))
    np.testing.assert_equal(resumed, undisturbed)


def test_an_lstm_resumes_in_the_middle_of_an_episode():
    whole, first, second = (make_trainer(limit=3, lstm=5, total=total) for total in (12, 4, 12))
    whole.run()
    first.run()
    assert restore_snapshot(second, take_snapshot(first)) == []
    second.run()
    np.testing.assert_equal(weights_of(second.algorithm.network), weights_of(whole.algorithm.network))


@pytest.mark.parametrize("seed", range(5))
def test_ppos_losses_equal_the_papers_forms(seed):
    generator = torch.Generator().manual_seed(seed)
    log_ratio, values, advantages, old_values, returns = torch.randn(5, 200, generator=generator).mul(0.4).unbind()
    inputs, clip = (log_ratio.requires_grad_(), values.requires_grad_()), torch.tensor(0.1 * (seed + 1))
    ratio = log_ratio.exp()
    near = old_values + (values - old_values).clamp(-clip, clip)
    papers = (
        -torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages).mean(),
        torch.maximum((values - returns) ** 2, (near - returns) ** 2).mean(),
    )
    ours = clipped_policy_loss(log_ratio.exp(), advantages, clip), clipped_value_loss(values, old_values, returns, clip)
    torch.testing.assert_close(ours, papers)
    torch.testing.assert_close(torch.autograd.grad(sum(ours), inputs), torch.autograd.grad(sum(papers), inputs))
