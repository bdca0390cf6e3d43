"""What an editor finds, by the real Jedi."""

import ast
import importlib
import sys
from pathlib import Path

import jedi
import pytest

import baselines_compat
from baselines_compat import cmd_util
from baselines_compat.legacy.names import stubs
from tests.helpers import ROOT


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    site = tmp_path_factory.mktemp("site-packages")
    stubs.write(site)
    project = jedi.Project(tmp_path_factory.mktemp("project"), sys_path=[str(site), str(ROOT), *sys.path])
    return lambda code: jedi.Script(code, project=project)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("stable_baselines", "PPO2"),
        ("gym", "make"),
        ("stable_baselines.common.vec_env", "VecNormalize"),
        ("baselines.common.atari_wrappers", "wrap_deepmind"),
        ("baselines_compat", "make_atari_env"),
    ],
)
def test_a_name_is_completed_and_shows_its_docstring(script, module, name):
    start = f"import {module}\n{module}."
    assert name in [found.name for found in script(start + name[:-1]).complete()]
    (found,) = script(start + name).infer()
    real = getattr(importlib.import_module(module), name)
    assert found.module_name == real.__module__
    assert found.docstring(raw=True).partition("\n")[0] == real.__doc__.partition("\n")[0]


def test_a_submodule_is_an_attribute_and_an_unsupported_name_says_so(script):
    assert "Box" in [found.name for found in script("import gym\ngym.spaces.B").complete()]
    (found,) = script("from gym.envs.mujoco import StrikerEnv").infer()
    assert "Not supported: it was dropped from gym" in found.docstring()


def test_every_stub_is_python(tmp_path):
    stubs.write(tmp_path)
    trees = {path.relative_to(tmp_path): ast.parse(path.read_text()) for path in tmp_path.rglob("*.pyi")}
    assert Path("baselines-stubs/common/filters/__init__.pyi") in trees


def test_the_top_of_the_package_has_all_that_its_stub_promises():
    assert [name for name in cmd_util.__all__ if getattr(baselines_compat, name) is not getattr(cmd_util, name)] == []
