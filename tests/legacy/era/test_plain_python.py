"""A script that imports an old library gets its era under plain `python`."""

import importlib.util

import pytest

from tests.helpers import ROOT, need, run
from tests.legacy.era.test_era import install, need_pth_file

EARLIER_MODULE = """
from numpy import *
import random
def habits():
    return max(-1, 0), Inf, array(1, copy=False), random.sample({7}, 1)
"""
A3C = """
import subprocess, sys
import torch, numpy as np, earlier
import gym
from stable_baselines.common.vec_env import SubprocVecEnv

worker, shared = torch.nn.Linear(1, 1, bias=False), torch.nn.Linear(1, 1, bias=False)
torch.nn.init.zeros_(shared.weight)
optimizer = torch.optim.SGD(shared.parameters(), lr=1.0)
for x in (1.0, 10.0, 100.0):
    worker.zero_grad()
    worker(torch.tensor([x])).backward()
    if shared.weight.grad is None:
        shared.weight._grad = worker.weight.grad
    optimizer.step()
assert shared.weight.item() == -111
assert earlier.habits() == (0, np.inf, 1, [7]) and np.linspace(0, 1, 2.0).size == 2

class Lives(gym.Env):
    observation_space = action_space = gym.spaces.Box(0, 999, (1,))
    def reset(self, lives=np.uint8(5)):
        return [lives * 100]

assert SubprocVecEnv([Lives]).reset() == 500
subprocess.run([sys.executable, "-c", "import time; time.clock"], check=True)
"""


def test_it_reaches_earlier_imports_workers_and_children(tmp_path):
    need_pth_file()
    (tmp_path / "earlier.py").write_text(EARLIER_MODULE)
    (tmp_path / "old.py").write_text(f"{A3C}\nprint('as it was')")
    assert run("old.py", cwd=tmp_path) == "as it was\n"


@pytest.mark.parametrize("statement", ["from gym import spaces", "importlib.import_module('gym')"])
def test_a_librarys_import_of_gym_does_not_begin_it(statement, tmp_path):
    need_pth_file()
    install(tmp_path / "site-packages", "todays", [], "import gym")
    show = "print(hasattr(time, 'clock'))"
    script = f"import importlib.util, time; importlib.util.find_spec('gym'); import todays; {show}; {statement}; {show}"
    assert run("-c", script, env={"PYTHONPATH": f"{ROOT}:{tmp_path / 'site-packages'}"}).split() == ["False", "True"]


def test_only_a_script_that_cannot_do_without_tensorflow_gets_the_stand_in(tmp_path):
    need_pth_file()
    need(importlib.util.find_spec("tensorflow") is None, "an environment without TensorFlow")
    guarded = "try:\n    import tensorflow\nexcept ImportError:\n    print('absent')"
    (tmp_path / "old.py").write_text(f"import gym\n{guarded}\nimport tensorflow as tf\nprint(tf.VERSION)")
    assert run("old.py", cwd=tmp_path).split() == ["absent", "1.15.5"]


GUARDED_MPI = """
try:
    from mpi4py import MPI
except ImportError as error:
    print("alone, since", error)
"""


def test_without_an_mpi_library_a_lone_script_gets_an_import_error(tmp_path):
    need_pth_file()
    (tmp_path / "old.py").write_text(GUARDED_MPI)
    env = {"MPI4PY_LIBMPI": str(tmp_path / "absent.so")}
    output = run("old.py", cwd=tmp_path, env=env)
    assert output.startswith("alone, since mpi4py found no MPI library") and "pip install mpich" in output
    env |= {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}
    output = run("-m", "baselines_compat", "old.py", cwd=tmp_path, env=env, status=1)
    assert "alone" not in output and "found no MPI library" in output


def test_a_thread_of_c_code_can_import(tmp_path):
    script = """
import _thread, importlib, queue, gym
for importer in (__import__, importlib.import_module):
    found = queue.SimpleQueue()
    _thread.start_new_thread(list, (map(found.put, map(importer, ["numpy"])),))
    print(found.get(timeout=20).__name__)
"""
    assert run("-c", script, cwd=tmp_path).split() == ["numpy"] * 2
