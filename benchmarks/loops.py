"""What it costs a tabular Q-learning script to have its loops watched: `python benchmarks/loops.py [ROUNDS]`.

Each round runs the script with and without --checkpoint-dir, and compares the CPU time of its training. That includes
the first checkpoint and the last.
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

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
        command = [sys.executable, "-m", "baselines_compat", *flags, "old.py"]
        return float(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)


if __name__ == "__main__":
    for name, loop in LOOPS.items():
        rounds = range(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
        ratios = [seconds(loop, "--checkpoint-dir", "state") / seconds(loop) for _ in rounds]
        print(f"{name}: {statistics.median(ratios):.3f} ({min(ratios):.3f}–{max(ratios):.3f})")
