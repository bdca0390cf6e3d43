"""The hooks change nothing that a program can see, and liveness keeps each variable that it reads."""

import collections
import itertools
import pickle
import random
import sys

import cloudpickle
import numpy as np
import pytest
from tqdm import tqdm

from baselines_compat.legacy.era import compiling
from baselines_compat.legacy.resume.loops import iterables, liveness, rewriting


@pytest.fixture(autouse=True)
def _hooks(monkeypatch):
    monkeypatch.setattr(compiling, "rewriters", [rewriting.add_hooks])


def draw_block(rng, depth, in_loop):
    lines = []
    for _ in range(rng.randint(1, 3)):
        name, other = rng.choice("abcd"), rng.choice("abcd")
        heads = [
            f"for {name} in range(3):",
            f"while 0 < tick() % 4 < 300 / (tick() + 1) and {name} != 5:",
            f"if {name} % 2:",
            "try:",
        ]
        simple = [f"{name} = tick()", f"{name} = {other} + 1", f"out.append({name})", "probe()", "maybe_raise()"]
        simple += [f"out.append([{name} for _ in 'x'])", f"if tick() % 9 == 0: return {name}"]
        simple += ["if tick() % 3 == 0: break", "if tick() % 3 == 0: continue"] * in_loop
        if not depth or rng.random() < 0.5:
            lines.append(rng.choice(simple))
            continue
        head = rng.choice(heads)
        lines += [head, *draw_block(rng, depth - 1, in_loop or head.startswith(("for", "while")))]
        if head == "try:" or rng.random() < 0.4:
            lines += ["except KeyError:" if head == "try:" else "else:", *draw_block(rng, depth - 1, in_loop)]
    return [f"    {line}" for line in lines]


def outcome(code, probe):
    ticks, out = itertools.count(), []

    def maybe_raise():
        if next(ticks) % 5 == 0:
            raise KeyError

    names = {"tick": lambda: next(ticks) * 7 // 3, "out": out, "probe": probe, "maybe_raise": maybe_raise}
    exec(code, names)
    try:
        return names["program"](1, 2, 3, 4), out
    except KeyError:
        return "raised", out


def spoil_the_dead():
    frame = sys._getframe(1)
    live = {variable.name for variable in liveness.live_variables(frame.f_code, frame.f_lasti)}
    frame.f_locals.update(dict.fromkeys(set("abcd") - live, "dead"))
    if sys.version_info < (3, 13):
        import ctypes

        ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), ctypes.c_int(0))
    spoil_the_dead.count += len(set("abcd") - live)


def test_random_programs_give_the_same_with_hooks_and_without_their_dead_variables():
    rng, spoil_the_dead.count = random.Random(0), 0
    for _ in range(300):
        source = "\n".join(["def program(a, b, c, d):", *draw_block(rng, 3, False)])
        expected = outcome(compile(source, "old.py", "exec"), lambda: None)
        assert outcome(compiling.compile_own(source, "old.py", "drawn"), spoil_the_dead) == expected, source
    assert spoil_the_dead.count > 100


def test_a_function_with_hooks_can_be_sent_away():
    names = {}
    exec(
        compiling.compile_own('"Doc."\ndef total(n, sum=0):\n for i in range(n): sum += i\n return sum', "a.py", "a"),
        names,
    )
    assert names["__doc__"] == "Doc."
    assert b"baselines_compat" not in (sent := cloudpickle.dumps(names["total"])) and pickle.loads(sent)(4) == 6


def test_only_iterables_without_effects_are_repeatable():
    def plain():
        return [range(3), [1], {1: 2}.items(), np.zeros(2), itertools.count(), collections.deque(), reversed([1])]

    def with_effects():
        return [(x for x in [1]), map(print, [1]), iter(random.random, 0), sys.stdin]

    wrappers = [lambda x: x, enumerate, lambda x: zip([1], x, strict=False), lambda x: itertools.islice(x, 2)]
    wrappers += [lambda x: enumerate(tqdm(x, disable=True)), lambda x: itertools.chain([1], x), itertools.cycle]
    for wrap in wrappers:
        assert all(iterables.is_repeatable(wrap(iterable)) for iterable in plain())
        assert not any(iterables.is_repeatable(wrap(iterable)) for iterable in with_effects())


@pytest.mark.parametrize("use", ["@numba.njit\n", ""])
def test_a_function_for_numba_gets_no_hooks(use):
    code = compiling.compile_own(f"{use}def f():\n while x: pass\ng = njit(f)", "a.py", "a")
    assert not any("loop" in name for name in code.co_names)
