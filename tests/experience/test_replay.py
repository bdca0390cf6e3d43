import random

import numpy as np
import pytest

from baselines_compat.checkpoints import replay_chunks
from baselines_compat.envs import Env, spaces
from baselines_compat.envs.replay import Replayable
from baselines_compat.envs.time_limit import TimeLimit
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.hindsight import STRATEGIES, Hindsight
from baselines_compat.experience.priorities import Priorities
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.replay import EnvBuffer, PerEnvReplay
from baselines_compat.experience.ring import Ring
from baselines_compat.experience.segment import Decision, Transition
from baselines_compat.parallel.world import World
from baselines_compat.vec import DummyVecEnv
from tests.algorithms.test_on_policy import Counter

ACTIONS = spaces.Discrete(5)
STACKS = spaces.Box(0, 255, (24, 24, 4), np.uint8)


def play(rng, space, count):
    """Transitions whose frames are sometimes new, sometimes repeated, and sometimes start an episode."""

    def frame():
        return rng.integers(0, 255, (*space.shape[:-1], 1)).astype(space.dtype)

    depth = space.shape[-1]
    observation = np.tile(frame(), depth)
    for _ in range(count):
        newest = frame() if rng.random() < 0.8 else observation[..., -1:]
        following = np.concatenate([observation[..., 1:], newest], -1)
        ends = rng.random() < 0.05
        yield Transition(observation, rng.integers(5), rng.normal(), following, float(ends))
        observation = np.tile(frame(), depth) if ends else following


def assert_holds(ring, added):
    numbers = np.arange(max(len(added) - ring.capacity, 0), len(added))
    assert len(ring) == len(numbers)
    for held, given in zip(ring.take(numbers % ring.capacity), zip(*added, strict=True), strict=True):
        np.testing.assert_array_equal(held, np.array(given)[numbers])


@pytest.mark.parametrize("space", [STACKS, spaces.Box(0, 255, (3,)), spaces.Box(0, 255, (2, 16, 16))])
@pytest.mark.parametrize("seed", range(4))
def test_a_ring_holds_the_last_transitions_through_any_saves_and_restores(tmp_path, monkeypatch, space, seed):
    rng = np.random.default_rng(seed)
    capacity = int(rng.integers(1, 300))
    monkeypatch.setattr(replay_chunks, "LARGEST_BYTES", 100_000)
    monkeypatch.setattr(replay_chunks, "_SMALL_BYTES", 4000)
    ring, undisturbed = (Ring(capacity, space, ACTIONS) for _ in range(2))
    added, written = [], []
    for transition in play(rng, space, 600):
        added.append(transition)
        ring.add(transition)
        undisturbed.add(transition)
        if rng.random() < 0.02:
            written = replay_chunks.write_new(tmp_path, 0, ring, written)
            ring = Ring(capacity, space, ACTIONS)
            for chunk in written:
                replay_chunks.read_into(tmp_path, chunk, ring)
            assert_holds(ring, added)
    assert written
    assert_holds(ring, added)
    np.testing.assert_equal(ring.read(599, 600), undisturbed.read(599, 600))


def test_each_frame_is_held_once_and_written_once(tmp_path):
    rng, ring = np.random.default_rng(0), Ring(1000, STACKS, ACTIONS)
    written, sizes = [], {}
    for count, transition in enumerate(play(rng, STACKS, 3000), 1):
        ring.add(transition)
        if count % 600 == 0:
            written = replay_chunks.write_new(tmp_path, 0, ring, written)
            sizes[count] = sum(path.stat().st_size for path in tmp_path.iterdir())
    assert len(ring.frames) < 1100
    assert written == [(0, 1800, 2400), (0, 2400, 3000)]
    assert np.diff(list(sizes.values())).max() < 600 * ring.row_bytes(stack=4)


def test_a_new_transition_gets_the_highest_priority_from_before_a_resume():
    before, after = Priorities(4, alpha=1), Priorities(4, alpha=1)
    before.add(0)
    for priority in (9.0, 3.0):
        before.update(np.array([0]), np.array([priority]))
    after.load_state_dict(before.state_dict())
    after.add(1)
    assert after.probabilities(np.arange(2)) == pytest.approx([0.25, 0.75])


def test_prioritised_weights_undo_the_bias_across_envs():
    buffers = []
    for env, priorities in enumerate(([1, 3], [20, 60, 80])):
        ring = Ring(3, spaces.Box(0, 9, (1,)), ACTIONS)
        buffers.append(EnvBuffer(ring, np.random.default_rng(env), Priorities(3, alpha=1), None))
        for slot in range(len(priorities)):
            buffers[-1].add(Transition([0], 0, 10 * env + slot, [0], 0), False, False)
        buffers[-1].priorities.update(np.arange(len(priorities)), np.array(priorities, float))
    sample = PerEnvReplay(buffers, 4000, True, World()).sample(beta=1)
    rewards = sample.transitions.reward
    for reward, probability in {0: 1 / 4, 1: 3 / 4, 10: 1 / 8, 11: 3 / 8, 12: 1 / 2}.items():
        assert (rewards == reward).sum() / 4000 == pytest.approx(probability, abs=0.03)
        np.testing.assert_allclose(sample.weights[rewards == reward], 1 / 8 / probability)


@pytest.mark.parametrize(("limit", "bootstrap", "terminal"), [(2, True, 0), (2, False, 1), (3, True, 1)])
def test_replay_gets_an_episodes_last_observation_and_knows_a_time_limit(limit, bootstrap, terminal):
    class Idle:
        steps_per_iteration = limit

        def begin_segment(self):
            pass

        def act(self, observations, starts, progress):
            return Decision(np.zeros(1, int), np.zeros(1, int), {})

    ring = Ring(9, Counter.observation_space, Counter.action_space)
    replay = PerEnvReplay([EnvBuffer(ring, None, None, None)], 1, bootstrap, World())
    collector = Collector(DummyVecEnv([lambda: TimeLimit(Counter(), limit)]))
    replay.add(collector.collect(Idle(), Progress(9, 1), lambda step: None))
    assert [row.terminal for row in (ring[0], ring[-1])] == [0, terminal] and ring[-1].next_observation == limit


@pytest.mark.parametrize(
    ("strategy", "goals"),
    [("future", [{1, 2}, {2}, set()]), ("final", [{2}] * 3), ("episode", [{0, 1, 2}] * 3), ("random", [{7}] * 3)],
)
def test_hindsight_takes_its_goals_from_where_it_is_told(strategy, goals):
    def rewards(steps, achieved, desired):
        return (100 * np.array(steps) + 10 * achieved[:, 0] + desired[:, 0]).tolist()

    hindsight = Hindsight(1, 40, STRATEGIES[strategy], rewards, np.random.default_rng(0))
    for step in range(3):
        hindsight.hold(Transition(np.array([step, step, 9]), 0, -1, np.array([step + 1, step + 1, 9]), step == 2))
    copies = [row for row in hindsight.release([(np.array([0, 7, 0]),)]) if row.reward != -1]
    assert [{row.observation[2] for row in copies if row.observation[0] == step} for step in range(3)] == goals
    for (step, _, goal), _, reward, following, terminal in copies:
        assert (reward, following[2], terminal) == (100 * step + 10 * (step + 1) + goal, goal, 0)


def test_a_replayable_env_leaves_the_global_streams_alone():
    class Drawing(Env):
        def reset(self):
            return np.random.random() + random.random()

        def step(self, action):
            return self.reset(), 0, False, {}

    def draws(env):
        np.random.seed(0)
        random.seed(0)
        return [(np.random.random(), random.random(), env and env.step(0))[:2] for _ in range(3)]

    env = Replayable(Drawing(), 0)
    env.reset()
    assert draws(env) == draws(None)
