"""Whatever a script holds comes back, or is named."""

import contextlib
import hashlib
import random
import socket
import sys
import types

import Box2D
import numpy as np
import pandas
import pytest
import torch

from baselines_compat.checkpoints.objects import roots
from baselines_compat.checkpoints.objects.classification import Classifier
from baselines_compat.checkpoints.objects.graph import Graph
from tests.checkpoints import held_by_scripts
from tests.checkpoints.test_objects import through_a_file


def start(set_up, seed=0):
    random.seed(seed), np.random.seed(seed), torch.manual_seed(seed)
    turn = set_up()
    return turn, Graph({"turn": turn} | roots.global_roots())


def check_resumes(set_up, turns=3, seed=0):
    turn, graph = start(set_up, seed)
    for _ in range(turns):
        turn()
    state, losses, _ = graph.capture()
    assert not losses
    state, expected = through_a_file(state), [repr(turn()) for _ in range(4)]
    turn, graph = start(set_up, seed)
    assert not graph.restore(state)
    # A script may be stopped again.
    found, (state, losses, _) = [repr(turn())], graph.capture()
    turn, graph = start(set_up, seed)
    assert not losses and not graph.restore(through_a_file(state))
    assert found + [repr(turn()) for _ in range(3)] == expected


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
@pytest.mark.parametrize("set_up", held_by_scripts.CASES, ids=lambda case: case.__name__)
def test_it_goes_on_as_if_never_stopped(set_up, tmp_path, monkeypatch):
    if set_up.__name__.startswith("generators") and not (3, 11) <= sys.version_info[:2] <= (3, 13):
        pytest.skip("A generator that has moved is a named loss here.")
    monkeypatch.chdir(tmp_path)
    check_resumes(set_up)


@pytest.mark.parametrize("seed", range(12))
def test_sets_and_caches_come_back_after_any_history(seed):
    check_resumes(held_by_scripts.order_of_sets, turns=seed * 2, seed=seed)
    check_resumes(held_by_scripts.caches, turns=seed, seed=seed)


def test_a_new_function_shares_a_variable_with_a_running_call():
    def run(state):
        rate, rules = 1, []
        graph = Graph({"rules": rules})
        if state is None:
            rules.append(lambda: rate)
            rate = 2
            return graph.capture().state
        graph.restore(state)
        restored, rate = rate, 3
        return restored, rules[0]()

    assert run(run(None)) == (2, 3)


def inside_with():
    with contextlib.nullcontext():
        yield


def test_what_cannot_come_back_is_named_once_it_matters():
    box = types.SimpleNamespace(levels=inside_with(), digest=hashlib.sha1(), line=socket.socket())
    box.table = pandas.DataFrame({"a": [1, 2]}).astype("category")
    box.world = Box2D.b2World()
    graph = Graph({"box": box})

    def named():
        return {loss.description.split()[0].rpartition(".")[2] for loss in graph.capture().losses}

    assert named() == {"line", "world"}
    next(box.levels), box.digest.update(b"a"), box.line.close()
    box.table.iloc[0], box.rule = 2, eval("lambda: 1", {})
    assert named() >= {"levels", "digest", "table", "world", "rule"}


def test_torchs_stream_comes_back_though_the_loop_was_first_to_import_it(monkeypatch):
    with monkeypatch.context() as patch:
        patch.delitem(sys.modules, "torch")
        first, second = Graph(roots.global_roots()), Graph(roots.global_roots())
    state, expected = first.capture().state, torch.rand(2).tolist()
    assert not second.restore(state) and torch.rand(2).tolist() == expected


def test_a_new_object_finds_the_scripts_view_of_a_module():
    class View(types.ModuleType):
        pass

    views, first, second = [View("numpy"), View("torch")], [], []
    graph, later = Graph({"held": first}), Graph({"held": second})
    first.append(views[1])
    assert not later.restore(graph.capture().state) and second == [views[1]]


TOOLS = """
calls = 0
class Counter:
    n = 0
def make(seen=0):
    counter = Counter()
    def turn():
        nonlocal seen
        global calls
        seen, calls, counter.n = seen + 1, calls + 1, counter.n + 1
        return seen, counter.n, calls if {is_own} else 0
    return turn
"""


@pytest.mark.parametrize("where, is_own", [("site-packages", True), ("site-packages", False), ("target", False)])
def test_an_installed_packages_state_comes_back(where, is_own, tmp_path, monkeypatch):
    folder, module = tmp_path / where, types.ModuleType("labtools")
    (record := folder / "lab_tools-1.dist-info").mkdir(parents=True)
    (record / "RECORD").write_text("labtools.py,,\n")
    if is_own:
        (record / "direct_url.json").write_text('{"url": "https://example.org/lab.git", "vcs_info": {}}')
    module.__file__ = str(folder / "labtools.py")
    monkeypatch.setitem(sys.modules, "labtools", module)
    exec(compile(TOOLS.format(is_own=is_own), module.__file__, "exec"), vars(module))
    assert Classifier().is_users("labtools") == is_own
    check_resumes(lambda: setattr(module, "calls", 0) or module.make())
