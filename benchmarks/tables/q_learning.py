"""Tabular Q-learning on FrozenLake under numpy's old rules, beside the same loop under today's."""

import time

import numpy as np

from benchmarks.measure import hand_in, ours
from benchmarks.table import Row, Table

STEPS = 20_000


def learn(dtype: str, in_era: bool) -> None:
    import gymnasium

    if in_era:
        import gym  # noqa: F401
    env, q = gymnasium.make("FrozenLake-v1").unwrapped, np.zeros((16, 4), dtype)
    np.random.seed(0)
    state, _ = env.reset(seed=0)
    while True:
        start = time.process_time()
        for _ in range(STEPS):
            action = np.random.randint(4) if np.random.rand() < 0.1 else np.argmax(q[state])
            after, reward, done, _, _ = env.step(action)
            q[state, action] += 0.1 * (reward + 0.99 * np.max(q[after]) - q[state, action])
            state = env.reset()[0] if done else after
        hand_in(STEPS / (time.process_time() - start))


def tables():
    rows = [Row(dtype, ours(learn, dtype, True), ours(learn, dtype, False)) for dtype in ("float64", "float32")]
    yield Table("Q-learning after `import gym`", "Without it", rows, rounds=5)
