"""A model with a graph of its own checkpoints, resumes and spreads like any other."""

import shutil
from pathlib import Path

from tests.helpers import finish, start

SCRIPT = """
import hashlib, os, signal
import gym
import own_policies
from stable_baselines.common.vec_env import SubprocVecEnv
from stable_baselines import PPO2

def stopper(name):
    def stop(names, _):
        if names["self"].num_timesteps == 40 and os.environ.get("STOP") and not os.path.exists(name):
            os.mkdir(name)
            os.kill(os.getpid(), signal.SIGTERM)
    return stop

env = SubprocVecEnv([lambda: gym.make("CartPole-v1")] * 2)
models = [PPO2(own_policies.Memory, env, n_steps=4, nminibatches=2, seed=0), own_policies.make("sac")]
for index, model in enumerate(models):
    model.learn(80, stopper(f"stopped{index}"))
    print("weights", hashlib.sha256(b"".join(map(bytes, model.get_parameters().values()))).hexdigest())
"""


def weights(output):
    return [line for line in output.splitlines() if line.startswith("weights")]


def test_a_stopped_and_spread_script_ends_with_the_weights_of_a_plain_one(tmp_path):
    shutil.copy(Path(__file__).parent / "recorded" / "own_policies.py", tmp_path)
    (tmp_path / "script.py").write_text(SCRIPT)
    plain = start("-m", "baselines_compat", "script.py", cwd=tmp_path)
    command = ["-m", "baselines_compat", "--checkpoint-dir", "run", "--spread", "script.py"]
    for status in (None, None, 0):
        output = finish(start(*command, ranks=2, cwd=tmp_path, env={"STOP": "1"}), status)
        assert "tensorflow" not in output.lower(), output
    assert len(weights(output)) == 2 and weights(output) == weights(finish(plain))
