"""What the script runner puts back, for whom, and what plain `python` says instead."""

import importlib.util
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

from baselines_compat.legacy.era import hint, own, removed_names, restoring
from baselines_compat.legacy.tensorflow.errors import NeedsGraph
from baselines_compat.legacy.tensorflow.stand_in import StandIn
from tests.helpers import ROOT, need, run

TODAYS_LIBRARY = """
import collections, random, sys, time
import numpy as np
assert np is sys.modules["numpy"] and random is sys.modules["random"] and type(np.array) is type(len)
assert not (hasattr(np, "float") or hasattr(time, "clock") or hasattr(np.ndarray, "tostring"))
assert repr(np.int64(1)) == ("1" if np.__version__ < "2" else "np.int64(1)")
try:
    from collections import Iterable
    print("a library that asks finds Iterable")
except ImportError:
    assert np.int is int  # It would die without.
try:
    assert float(np.ones(1)) and np.lib.NumpyVersion(np.__version__) < "2.4.0"
except TypeError:
    pass
"""
MAIN = """
import ancient, old_habits, todays
assert ancient.array(1, copy=False) == 1
"""


def install(folder, name, requires, text=""):
    (info := folder / f"{name}-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("".join(f"Requires-Dist: {line}\n" for line in requires))
    (info / "RECORD").write_text(f"{name}.py,,\n")
    (folder / f"{name}.py").write_text(text)


def test_own_code_has_its_old_habits_and_libraries_have_todays(tmp_path):
    install(tmp_path / "site-packages", "todays", ["numpy"], TODAYS_LIBRARY)
    install(tmp_path / "site-packages", "ancient", ["gym~=0.15.3"], "from numpy import array")
    shutil.copy(Path(__file__).with_name("old_habits.py"), tmp_path)
    (tmp_path / "main.py").write_text(MAIN)
    env = {"PYTHONPATH": f"{ROOT}:{tmp_path / 'site-packages'}", "PYTHONWARNINGS": "ignore"}
    assert run("-m", "baselines_compat", "main.py", cwd=tmp_path, env=env) == "habits tried\n"


def test_every_name_has_its_source():
    for row in removed_names.TABLE:
        if (root := row.source.partition(".")[0]) in ("jax", "nes_py") and not importlib.util.find_spec(root):
            continue  # The public projects that need these try them.
        for name in row.targets():
            restoring._value(row, name)


def test_an_installed_project_is_old_by_what_it_cannot_do_without(tmp_path):
    old = ["gym[atari] (>=0.10)", "stable_baselines", "tensorflow<2.0,>=1.8.0", "torch==1.3.1", "numpy==1.16.4"]
    new = ["gymnasium", "gym-notices", 'gym; extra == "gym"', "tensorflow>=1.15", "torch<3.0,>=1.13", "numpy<2"]
    new += ["torch<2.9", "torchvision==0.2", "stable-baselines3"]
    for number, requirement in enumerate(old + new):
        install(tmp_path, f"p{number}", [requirement])
    install(tmp_path, "both", ["gym", "gymnasium"])
    install(tmp_path, "nes_py", ["gym"])
    install(tmp_path, "mario", ["nes-py (>=8.1.4)"])
    assert own._old_packages(str(tmp_path)) == {"nes_py", "mario", *(f"p{number}" for number in range(len(old)))}


CHILDREN = """
import multiprocessing, os, subprocess, sys

ISOLATED = "import sys; sys.modules['baselines_compat'] = None; import time; print(hasattr(time, 'clock'))"

def report(kind):
    from time import clock
    print(kind, flush=True)

if __name__ == "__main__":
    report(sys.argv[1])
    bare = {"PYTHONPATH": os.environ["PYTHONPATH"]}
    if sys.argv[1] == "parent":
        subprocess.run([sys.executable, __file__, "bare"], env=bare)
        os.system(f"{sys.executable} {__file__} shell")
        subprocess.run([sys.executable, "-m", "tool"])
        subprocess.run([sys.executable, "-c", ISOLATED])
        subprocess.run(["/usr/bin/env"], env={})
        for method in ("spawn", "forkserver"):
            (child := multiprocessing.get_context(method).Process(target=report, args=[method])).start()
            child.join()
        os.execve(sys.executable, [sys.executable, __file__, "exec"], bare)
    else:
        assert "baselines_compat.legacy.resume.session" not in sys.modules and "numpy" not in sys.modules
"""


def need_pth_file():
    need(any(Path(folder, "baselines_compat.pth").exists() for folder in sys.path), "the package installed")


def test_children_inherit_it_and_other_programs_do_not(tmp_path):
    need_pth_file()
    tool = "import json, sys; print('tool', 'baselines_compat.legacy.runner' in sys.modules)"
    install(tmp_path / "site-packages", "tool", [], tool)
    (tmp_path / "old.py").write_text(CHILDREN)
    env = {"PYTHONPATH": f"{ROOT}:{tmp_path / 'site-packages'}"}
    output = run("-m", "baselines_compat", "--checkpoint-dir", "state", "old.py", "parent", cwd=tmp_path, env=env)
    assert output.splitlines() == ["parent", "bare", "shell", "tool False", "False", "spawn", "forkserver", "exec"]


FORKS = """
import sys
from time import clock
from baselines.common.mpi_fork import mpi_fork
role = mpi_fork(2)
size = role == "child" and __import__("mpi4py.MPI").MPI.COMM_WORLD.Get_size()
sys.stdout.write(f"{role} {size} {sys.argv[1:]}\\n")
"""


def test_mpi_fork_starts_ranks_under_the_runner(tmp_path):
    need(shutil.which("mpirun"), "mpirun")
    (tmp_path / "old.py").write_text(FORKS)
    output = run("-m", "baselines_compat", "-m", "old", "a b", cwd=tmp_path)
    assert output.splitlines() == ["child 2 ['a b']", "child 2 ['a b']", "parent False ['a b']"]


def test_a_class_derived_from_tensorflows_fails_only_when_it_is_used():
    class Optimizer(StandIn().train.AdamOptimizer):
        def __init__(self):
            pass

    with pytest.raises(NeedsGraph, match="tf.train.AdamOptimizer belongs"):
        Optimizer()


def test_plain_python_names_the_runner_after_the_traceback():
    need_pth_file()
    *_, error, last = run("-c", "import time; time.clock()", status=1).splitlines()
    assert error.startswith("AttributeError") and "time.clock is gone" in last and "python -m baselines_compat" in last


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("np.float", "numpy.float is gone"),
        ("np.Inf", "numpy.Inf is gone"),
        ("from collections import Iterable", "collections.Iterable is gone"),
        ("np.array([[1], []])", "before numpy 1.24"),
        ("np.linspace(0, 1, 2.0)", "before numpy 1.18"),
        ("type(np)('tensorflow').placeholder", "TensorFlow 1"),
        ("raise ModuleNotFoundError(\"No module named 'tensorflow'\")", "TensorFlow 1"),
        ("range(2.0)", None),
        ("np.flaot", None),
        ("import absent", None),
        ("np.mean([[1], []])", "before numpy 1.24"),
        ("np.linalg.norm([[1], []])", None),
    ],
)
def test_only_what_the_runner_mends_gets_a_hint(code, said):
    with pytest.raises(Exception) as caught:
        exec(code, {"__name__": "__main__", "np": np})
    found = hint.for_error(caught.value)
    assert said in found if said else found is None
