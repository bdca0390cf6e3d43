"""Notebooks under the runner."""

import json

import pytest

from baselines_compat.legacy.notebooks.reading import code_cells
from baselines_compat.support.errors import UserError
from tests.helpers import run
from tests.launchers.sweep.commands import sweep
from tests.legacy.notebooks.conftest import write
from tests.legacy.resume.loops.scripts import PRELUDE, steps_of

MAGICS = '''%tensorflow_version 1.x
% matplotlib notebook
%load_ext tensorboard
%tensorboard --logdir logs
import numpy as np, matplotlib.pyplot as plt
from IPython.core.display import display
--
from __future__ import (division,
    print_function)
plt.plot([1, 2]);
--
#@title Colab took a comment here
%%time
text = """a
b"""
text, np.float(3), plt.get_fignums()
--
%%capture heard
print("one")
!echo two
--
heard.stdout
--
mkdir project
--
cd project
--
%%writefile helper.py
def double(async):
    return 2 * async
--
import helper
%time four = helper.double(2)
!false
!xvfb-run -a -s "-screen 0" python -c "import numpy; print('child', numpy.int($four))"
'''


def test_magics_and_shell_lines_work(script, tmp_path):
    done = script(tmp_path, write(tmp_path / "old.ipynb", MAGICS))
    for line in ("('a\\nb', 3.0, [])", "'one\\ntwo\\n'", "child 4", "<Figure size 640x480 with 1 Axes>"):
        assert line in done.out.splitlines()
    assert "Line2D" not in done.out and done.out.count("Wall time") == 2
    assert "tensorboard --logdir logs" in done.err and "exited with 1: false" in done.err


def test_a_failure_names_its_cell_and_quotes_its_line(tmp_path):
    path = write(tmp_path / "old.ipynb", "def fail():\n    1 / 0\n--\n%%capture\n\nfail()\n--\nprint('later')")
    output = run("-m", "baselines_compat", path, status=1)
    assert "    1 / 0\n" in output and "later" not in output
    assert output.endswith(f"Code cell 2 of {path} has failed, at its line 3.\n")


@pytest.mark.parametrize(
    "line", ["!python -c 'exit(3)'", "%run bad.py", "%time 1 / 0", "%no_such_magic", "run bad.py", "print 'a'"]
)
def test_no_error_is_only_shown(script, tmp_path, line):
    (tmp_path / "bad.py").write_text("1 / 0")
    assert "later" not in script(tmp_path, write(tmp_path / "old.ipynb", f"{line}\n--\nprint('later')"), status=1).out


def test_format_3_exports_and_notebooks_without_a_suffix_run(script, tmp_path):
    cells = [{"cell_type": "heading", "source": ["A"]}, {"cell_type": "code", "input": ["a = 6\n", "a * 7"]}]
    (tmp_path / "old").write_text(json.dumps({"nbformat": 3, "worksheets": [{"cells": cells}]}))
    (tmp_path / "old.py").write_text("get_ipython().magic('env A=42')\nget_ipython().system('echo $$A')")
    for name in ("old", "old.py"):
        assert script(tmp_path, name).out.splitlines()[-1] == "42"


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a.ipynb", '{"cells": [', "not a whole notebook"),
        ("a.ipynb", "", "not a whole notebook"),
        ("a.ipynb", '{"nbformat": 4, "cells": []}', "no code"),
        ("a.ipynb", '{"nbformat": 2}', "nbformat 2"),
        ("a.ipynb", '{"nbformat": 4, "metadata": {"kernelspec": {"language": "R"}}}', "in R"),
        ("a.ipynb", '{"nbformat": 4, "cells": [{"cell_type": "Code"}]}', "unknown type"),
        ("a.py", '{"rate": 1}', "not a notebook"),
        ("a.json", "[1]", "not a notebook"),
        ("a.yml", "rate: 1\nsteps: [2]", "neither"),
    ],
)
def test_other_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=message):
        code_cells(tmp_path / name)


def test_without_ipython_plain_cells_run(tmp_path):
    start = "import sys; sys.modules['IPython'] = None; from baselines_compat.__main__ import main; main(sys.argv[1:])"
    assert "42" in run("-c", start, write(tmp_path / "a.ipynb", "%matplotlib inline\na = 6\n--\nprint(a * 7)"))
    assert "[notebook]" in run("-c", start, write(tmp_path / "b.ipynb", "!ls"), status=2)


def test_workers_see_the_cells_changes_and_do_not_run_the_json(script, tmp_path):
    cells = """import gym, multiprocessing, os
from gym.envs.classic_control import CartPoleEnv
from stable_baselines.common.vec_env import SubprocVecEnv
CartPoleEnv.mark = 7
print(SubprocVecEnv([lambda: gym.make("CartPole-v1")] * 2).get_attr("mark"))
worker = multiprocessing.get_context("spawn").Process(target=os.getpid)
worker.start(), worker.join()
worker.exitcode"""
    assert script(tmp_path, write(tmp_path / "old.ipynb", cells)).out.split("\n")[:2] == ["[7, 7]", "0"]


def test_loops_and_learn_resume_across_cells(script, tmp_path):
    cells = f"""{PRELUDE}
!sleep {{os.environ.get("NAP", 0)}}
--
%%time
for turn in range(30):
    for_python, for_shell = turn, random.random()
    work(turn)
--
from stable_baselines import PPO2
model = PPO2("MlpPolicy", "CartPole-v1", n_steps=8, seed=0)
%time model.learn(48)
--
!echo result $digest $for_shell {{for_python}} {{sum(map(np.sum, model.get_parameters().values()))}}"""
    calm = script(tmp_path / "calm", write(tmp_path / "calm" / "old.ipynb", cells))
    command = ("--checkpoint-dir", "state", write(tmp_path / "old.ipynb", cells))
    first = script(tmp_path, *command, env={"AT": "5", "STOP": "SIGTERM", "NAP": "3"}, status=143)
    assert "Nothing is being saved" not in first.err
    assert steps_of(script(tmp_path, *command, signal="SIGTERM", steps=20, status=143).out) == [*range(6, 31)]
    last = script(tmp_path, *command)
    assert not steps_of(last.out) and last.out.splitlines()[-1] == calm.out.splitlines()[-1]
    assert " 29 " in last.out.splitlines()[-1]


SETTINGS = "é, n = 1, 2; rate = 1e-3\nlayers = [64,\n  64]; name = 'a'\nn_steps = int(1e5)\ntwice = 1\ntwice = 2\n--\n"


def test_flags_set_constants_and_others_are_refused(script, tmp_path):
    path = write(tmp_path / "old.ipynb", SETTINGS + "rate, layers, name, n_steps")
    done = script(tmp_path, path, "--layers", "[8]", "--name", "1'", "--n-steps", "5", "--rate", "0.5")
    assert done.out == '(0.5, [8], "1\'", 5)\n'
    assert "--twice" in script(tmp_path, path, "--twice", "3", status=2).err
    own = write(tmp_path / "own.ipynb", "import sys\nsys.argv[1:]")
    assert script(tmp_path, own, "--twice").out == "['--twice']\n"


def test_a_sweep_sets_constants(tmp_path):
    path = write(tmp_path / "old.ipynb", SETTINGS + "!echo $rate > rate.txt")
    sweep(f"{path} --log-dir {tmp_path / 'runs'} --over rate=0.1,0.2")
    assert sorted(file.read_text() for file in tmp_path.rglob("rate.txt")) == ["0.1\n", "0.2\n"]
