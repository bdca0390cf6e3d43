"""CPU microseconds for a step of tabular Q-learning on FrozenLake. With --era, the loop has numpy's old rules."""

import sys
import time

import gymnasium
import numpy as np

STEPS = 20_000


def microseconds(dtype: str) -> float:
    env, q = gymnasium.make("FrozenLake-v1").unwrapped, np.zeros((16, 4), dtype)
    np.random.seed(0)
    state, _ = env.reset(seed=0)
    start = time.process_time()
    for _ in range(STEPS):
        action = np.random.randint(4) if np.random.rand() < 0.1 else np.argmax(q[state])
        after, reward, done, _, _ = env.step(action)
        q[state, action] += 0.1 * (reward + 0.99 * np.max(q[after]) - q[state, action])
        state = env.reset()[0] if done else after
    return (time.process_time() - start) / STEPS * 1e6


if __name__ == "__main__":
    if "--era" in sys.argv:
        import gym  # noqa: F401
    for dtype in ("float64", "float32"):
        print(dtype, f"{min(microseconds(dtype) for _ in range(5)):.1f}")
