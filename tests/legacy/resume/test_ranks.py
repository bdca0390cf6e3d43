"""Scripts that are stopped and resumed under mpirun."""

from tests.helpers import find_mpi, logs, run
from tests.legacy.resume.test_exactness import CASES

SCRIPT = """
import os, signal
import gym
from baselines.ppo2 import ppo2
from mpi4py import MPI
from stable_baselines import DDPG, PPO1, PPO2, TRPO
from stable_baselines.bench import Monitor
from stable_baselines.common.vec_env import DummyVecEnv

rank, steps = MPI.COMM_WORLD.Get_rank(), 0


class Alarm(gym.Wrapper):
    def step(self, action):
        global steps
        steps += 1
        for name in ("SIGKILL", "SIGUSR1"):
            if rank == 1 and os.path.exists(f"{name}-at-{steps}"):
                os.remove(f"{name}-at-{steps}")
                signal.raise_signal(signal.Signals[name])
        return self.env.step(action)


def make(name):
    env = Monitor(Alarm(gym.wrappers.TimeLimit(gym.make("Pendulum-v0"), 20)), f"{name}-{rank}")
    env.seed(rank)
    return env


small = {"policy_kwargs": {"layers": [8]}, "seed": rank}
models = [
    PPO1("MlpPolicy", make("ppo1"), timesteps_per_actorbatch=16, optim_batchsize=8, **small).learn(128),
    TRPO("MlpPolicy", make("trpo"), timesteps_per_batch=16, cg_iters=2, **small).learn(128),
    DDPG("MlpPolicy", make("ddpg"), nb_rollout_steps=16, nb_train_steps=2, batch_size=8, **small).learn(64),
    PPO2("MlpPolicy", make("own"), n_steps=16, noptepochs=1, **small).learn(64),
    ppo2.learn(network="mlp", env=DummyVecEnv([lambda: make("ppo2")]), total_timesteps=64, nsteps=16, seed=0)._model,
]
with open(f"weights-{rank}.csv", "w") as file:
    print("sum", file=file)
    for model in models:
        print(sum(float(abs(array).sum()) for array in model.get_parameters().values()), file=file)
"""


def test_the_old_mpi_algorithms_resume(tmp_path):
    (tmp_path / "old.py").write_text(SCRIPT)
    plain, disturbed = tmp_path / "plain", tmp_path / "disturbed"
    plain.mkdir()
    disturbed.mkdir()
    run("-m", "baselines_compat", "../old.py", ranks=2, cwd=plain)
    command = ("-m", "baselines_compat", "--checkpoint-dir", "state", "--checkpoint-every", 0, "../old.py")
    # Each model takes 64 steps on each rank. These fall in DDPG, and in ppo2.learn.
    stops = ((170, "SIGKILL", None, "openmpi"), (290, "SIGUSR1", 0, "mpich"))
    for step, cause, status, family in stops:
        (disturbed / f"{cause}-at-{step}").touch()
        output = run(*command, ranks=2, mpi=find_mpi(family), cwd=disturbed, status=status)
        assert output.count("Stopped by") == (cause != "SIGKILL") and "restore" not in output
        assert not list(disturbed.glob("weights*"))
    assert "was 2" in run(*command, cwd=disturbed, status=2)
    assert run(*command, ranks=2, cwd=disturbed).count("is not run again") == 4
    assert logs(disturbed) == logs(plain) and len(logs(plain)) == 12


def test_a_spread_script_resumes_on_other_ranks(script, tmp_path):
    expected = script(tmp_path / "plain", CASES, "ppo2_in_workers").out
    options = ("--checkpoint-dir", "state", CASES, "ppo2_in_workers")
    script(tmp_path, *options, signal="SIGTERM", steps=70, status=143)
    output = run("-m", "baselines_compat", "--spread", *options, ranks=2, cwd=tmp_path)
    assert "Resuming" in output and "may differ" not in output
    results = [[line for line in text.splitlines() if line.startswith("=")] for text in (output, expected)]
    assert results[0] == results[1]
    assert logs(tmp_path / "logs") == logs(tmp_path / "plain/logs")
