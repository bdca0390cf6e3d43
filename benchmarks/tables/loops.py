"""What it costs a tabular Q-learning script to have its loops watched, with the first checkpoint and the last."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import figure
from benchmarks.table import Row, Table

OPENING = """
import time, gym, numpy as np
env = gym.make("Taxi-v3")
env.seed(0), np.random.seed(0)
q = np.zeros((500, 6))
def step(state):
    action = np.random.randint(6) if np.random.rand() < 0.3 else np.argmax(q[state])
    after, reward, done, _ = env.step(action)
    q[state, action] += 0.1 * (reward + 0.99 * np.max(q[after]) - q[state, action])
    return after, done
began = time.thread_time()
"""
LOOPS = {
    "one for": "state = env.reset()\nfor _ in range(1_500_000):\n    state, done = step(state)\n"
    "    state = env.reset() if done else state\n",
    "a while in a for": "for _ in range(40_000):\n    state, done = env.reset(), False\n"
    "    while not done:\n        state, done = step(state)\n",
}


def seconds(loop: str, *flags: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "old.py").write_text(f"{OPENING}{loop}print(time.thread_time() - began)")
        return figure(sys.executable, "-m", "baselines_compat", *flags, "old.py", cwd=folder)


def tables():
    rows = [
        Row(name, partial(seconds, loop, "--checkpoint-dir", "state"), partial(seconds, loop))
        for name, loop in LOOPS.items()
    ]
    yield Table("Q-learning with `--checkpoint-dir`", "Without it", rows, "seconds of CPU", rounds=5)
