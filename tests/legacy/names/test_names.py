import importlib
import os
import re
import sys

import pytest

from baselines_compat import _finder
from baselines_compat.legacy.names import tables
from tests.helpers import SHARED, need, run


@pytest.mark.parametrize("root", _finder.ROOTS)
def test_every_old_module_imports_with_all_its_names(root, monkeypatch):
    monkeypatch.setenv("BASELINES_COMPAT", "force")  # Without the era, `retro` is stable-retro's.
    for path in tables.table(root):
        if path.endswith("car_dynamics") and sys.version_info >= (3, 14):  # box2d has no wheels for it.
            continue
        module = importlib.import_module(path)
        assert all(hasattr(module, name) for name in tables.names_in(path)), path


@pytest.mark.parametrize("listing", ["api-baselines.txt", "api-stable-baselines.txt"])
def test_every_listed_name_is_served(listing):
    if not (SHARED / listing).exists():
        pytest.skip("needs the listing of the old API")
    missing = []
    for line in (SHARED / listing).read_text().splitlines()[1:]:
        if re.match(r"\S", line):
            module = importlib.import_module(line)
        elif (name := re.match(r"  (?!test_|profile_tf)(\w+)", line)) and not hasattr(module, name[1]):
            missing.append(f"{module.__name__}.{name[1]}")
    assert not missing


def test_the_env_layer_loads_neither_torch_nor_mpi():
    script = """
import sys, gym
from stable_baselines.common.cmd_util import make_atari_env
from baselines.common.vec_env import VecNormalize
from stable_baselines.bench import Monitor
gym.make("CartPole-v1").reset()
print(sorted({"torch", "mpi4py", "pandas", "matplotlib"} & set(sys.modules)))
"""
    assert run("-c", script) == "[]\n"


def test_a_bare_folder_loses_and_a_real_package_wins(tmp_path):
    (tmp_path / "baselines").mkdir()
    (tmp_path / "gym").mkdir()
    (tmp_path / "gym" / "__init__.py").write_text("__version__ = 'real'")
    (tmp_path / "old.py").write_text("import gym, baselines.logger; print(gym.__version__)")
    assert run("old.py", cwd=tmp_path) == "real\n"
    assert run("old.py", cwd=tmp_path, env={"BASELINES_COMPAT": "force"}) == "0.21.0\n"
    assert "No module named" in run("old.py", cwd=tmp_path, env={"BASELINES_COMPAT": "off"}, status=1)


def test_a_real_gyms_envs_work_in_our_vector_envs():
    need(os.environ.get("TEST_REAL_GYM"), "a real gym 0.26")
    script = """
import gym
from stable_baselines.common import make_vec_env
from stable_baselines.common.vec_env import DummyVecEnv, SubprocVecEnv
gym.register("Real-v0", "gym.envs.classic_control:CartPoleEnv", max_episode_steps=1)
made = [kind([lambda: gym.make("CartPole-v1")] * 2) for kind in (DummyVecEnv, SubprocVecEnv)]
for env in [*made, make_vec_env("Real-v0", 2, 0)]:
    env.reset()
    observations, _, dones, _ = env.step([0, 1])
    print(gym.__version__, observations.shape, dones.all())
"""
    output = run("-c", script, env={"PYTHONPATH": os.environ["TEST_REAL_GYM"]})
    assert re.findall(r"0.26.2 \(2, 4\) (\w+)", output) == ["False", "False", "True"]


def test_the_runner_replaces_a_release_of_gym(tmp_path):
    need(os.environ.get("TEST_REAL_GYM"), "a real gym 0.26")
    (tmp_path / "old.py").write_text("import gym; print(gym.__version__)")
    assert (
        run("-m", "baselines_compat", tmp_path / "old.py", env={"PYTHONPATH": os.environ["TEST_REAL_GYM"]})
        == "0.21.0\n"
    )
