"""Restored functions of libraries that take too long to import in a script of their own."""

import shutil
from pathlib import Path

import torch

from baselines_compat.legacy.era import versions
from baselines_compat.legacy.era.tensors import algebra
from tests.helpers import run


def test_symeig_reads_the_upper_triangle():
    values, vectors = algebra.symeig(torch.tensor([[2.0, 1.0], [9.0, 2.0]]), eigenvectors=True)
    assert torch.allclose(vectors @ torch.diag(values) @ vectors.T, torch.tensor([[2.0, 1.0], [1.0, 2.0]]))
    assert torch.allclose(values, torch.tensor([1.0, 3.0]))
    assert algebra.symeig(torch.eye(2)).eigenvectors.numel() == 0


def test_version_numbers_compare_by_their_parts():
    assert versions.LooseVersion("1.15.0rc2").version == [1, 15, 0, "rc", 2]
    assert "1.9" < versions.LooseVersion("1.15") <= versions.LooseVersion("1.15.0") != "1.15"
    assert versions.StrictVersion("1.15b1") < "1.15" == versions.StrictVersion("1.15.0")


EACH_FUNCTION = """
import inspect, old_libraries, old_torch
for module in old_libraries, old_torch:
    for name, function in inspect.getmembers(module, inspect.isfunction):
        if function.__module__ == module.__name__ and name != "close":
            function()
            print(name)
"""


def test_old_habits_have_their_old_results(tmp_path):
    for name in ("old_torch.py", "old_libraries.py"):
        shutil.copy(Path(__file__).with_name(name), tmp_path)
    (tmp_path / "main.py").write_text(EACH_FUNCTION)
    output = run("-m", "baselines_compat", "main.py", cwd=tmp_path, env={"MPLBACKEND": "Agg"})
    assert "masks_are_bytes" in output and "plots_take_their_old_arguments" in output
