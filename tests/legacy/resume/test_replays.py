"""Many calls of `learn` keep few replay buffers on the disk, and still resume exactly."""

import pytest

SCRIPT = """
import os
import gym
from stable_baselines import DQN, SAC

def make(seed):
    if CASE == "dqn":
        return DQN("MlpPolicy", gym.make("CartPole-v1"), learning_starts=4, batch_size=4, seed=seed)
    return SAC("MlpPolicy", gym.make("Pendulum-v0"), learning_starts=4, batch_size=4, seed=seed)

def train(turn):
    global model, other
    if CASE == "seeds":
        model = make(turn)
    if CASE == "two":
        model, other = other, model
    stops = turn == 5 and os.path.exists("stop")
    model.learn(8, reset_num_timesteps=False)
    if CASE == "reads" and turn == 1 or os.path.exists("read"):
        print(model.replay_buffer.sample(2)[2])
    if stops:
        os._exit(9)

model, other = make(0), make(1)
for turn in range(7):
    train(turn)
print(len(model.replay_buffer), sum(weights.sum() for weights in model.get_parameters().values()))
"""


def stopped(script, folder, case):
    folder.mkdir()
    (folder / "old.py").write_text(f"CASE = {case!r}{SCRIPT}")
    (folder / "stop").touch()
    script(folder, "--checkpoint-dir", "state", "old.py", status=9)
    (folder / "stop").unlink()
    return folder


@pytest.mark.parametrize(
    ("case", "kept"), [("one", [7]), ("dqn", [7]), ("seeds", [7]), ("two", [6, 7]), ("reads", [2, 7])]
)
def test_only_the_replay_that_a_resume_needs_is_kept(script, tmp_path, case, kept):
    folder = stopped(script, tmp_path / "run", case)
    expected = script(folder, "old.py").out
    for _ in range(2):
        assert script(folder, "--checkpoint-dir", "state", "old.py").out == expected
        assert {path.parts[-3] for path in folder.glob("state/*/replay/*")} == {f"learn-{call}" for call in kept}


def test_a_script_that_now_reads_a_dropped_replay_is_refused(script, tmp_path):
    folder = stopped(script, tmp_path / "run", "one")
    (folder / "read").touch()
    resumed = script(folder, "--checkpoint-dir", "state", "old.py", status=None)
    assert resumed.status and "only the buffers of later calls were kept" in resumed.err
