"""Changes to a graph of objects, saved and made again to another that started alike."""

import collections
import dataclasses
import datetime
import enum
import io
import random
from pathlib import Path

import numpy as np
import pandas
import pytest
import torch

from baselines_compat.checkpoints.objects.graph import Graph
from baselines_compat.support import archive

Pair = collections.namedtuple("Pair", "left right")
Mood = enum.Enum("Mood", "CALM WILD")


class Box:
    pass


@dataclasses.dataclass(slots=True)
class Slotted:
    content: object


class Tally(list):
    pass


IMMUTABLE = (int, float, complex, str, bytes, range, np.generic, np.dtype, Path, enum.Enum, datetime.date)
LEAVES = [
    lambda stream: stream.choice([None, True, 7, -(2**70), 0.1, float("inf"), "é\n", b"\0\xff", 2j, Mood.WILD]),
    lambda stream: stream.choice([np.float32(0.1), np.int8(3), np.bool_(True), np.str_("a"), np.dtype("u2")]),
    lambda stream: stream.choice([Path("a/b"), range(3), frozenset("ab"), datetime.date(2019, 1, 2), {1, (2, 3)}]),
    lambda stream: np.full(stream.choice([(), (0,), (2, 3)]), stream.random(), stream.choice(["f4", "?", "U3"])),
    lambda stream: np.asfortranarray([[1, 2], [3, stream.random()]]),
    lambda stream: np.zeros(2, [("a", "i2"), ("b", "f8")]),
    lambda stream: pandas.Series([stream.random(), 2], ["a", "b"], name=pandas.Timestamp("2019-01-02")),
    lambda stream: pandas.DataFrame(
        {"a": [1, stream.randrange(9)], 2: ["x", "y"]}, pandas.date_range("2019", periods=2)
    ),
    lambda stream: torch.full((2,), stream.random()),
    lambda stream: stream.choice([np.random.RandomState, np.random.default_rng, random.Random])(stream.randrange(9)),
]
HOLDERS = [
    lambda a, b: [a, b],
    lambda a, b: (a, b),
    lambda a, b: {"a": a, (1, 2.5): b},
    lambda a, b: collections.OrderedDict(b=b, a=a),
    lambda a, b: collections.defaultdict(list, a=a),
    lambda a, b: collections.deque([a, b], 3),
    lambda a, b: np.fromiter([a, b], object),
    lambda a, b: Tally([a]),
    lambda a, b: Slotted(a),
    lambda a, b: Box(),
    Pair,
]


def grow(stream, pool, count):
    """Add objects that hold earlier ones, and change those in place, cycles included."""
    for _ in range(count):
        other, target = stream.choice(pool), stream.choice(pool)
        pool.append(stream.choice(LEAVES)(stream) if stream.random() < 0.5 else stream.choice(HOLDERS)(other, target))
        if isinstance(target, list | collections.deque):
            target.append(other)
        elif isinstance(target, dict):
            target[stream.randrange(3)] = other
        elif isinstance(target, Box):
            name = stream.choice("xy")
            delattr(target, name) if hasattr(target, name) else setattr(target, name, other)
        elif isinstance(target, Slotted):
            target.content = other
        elif isinstance(target, torch.Tensor) or (isinstance(target, np.ndarray) and target.dtype.kind == "f"):
            target += 1
        elif isinstance(target, pandas.Series | pandas.DataFrame):
            target.iloc[0] = target.iloc[1]
        elif hasattr(target, "random"):
            target.random()


def describe(value, seen):
    """Types, contents and sharing, written without the code under test."""
    if value is None or isinstance(value, IMMUTABLE):
        return repr(value)
    if isinstance(value, frozenset):
        return sorted(value)
    if not isinstance(value, tuple):
        if id(value) in seen:
            return seen[id(value)]
        seen[id(value)] = len(seen)
    if isinstance(value, dict):
        parts = [getattr(value, "default_factory", None), *([key, describe(value[key], seen)] for key in value)]
    elif isinstance(value, Box):
        parts = [[name, describe(part, seen)] for name, part in sorted(vars(value).items())]
    elif isinstance(value, Slotted):
        parts = [describe(value.content, seen)]
    elif hasattr(value, "random"):
        parts = [value.random()]
    elif isinstance(value, pandas.Series | pandas.DataFrame):
        parts = [value.to_string(), str(value.dtypes), getattr(value, "name", None)]
    elif isinstance(value, set):
        parts = sorted(map(repr, value))
    elif isinstance(value, torch.Tensor) or (isinstance(value, np.ndarray) and value.dtype != object):
        parts = [repr(value), value.tolist(), value.shape, getattr(value, "strides", None) if value.ndim > 1 else None]
    else:
        parts = [getattr(value, "maxlen", None), *(describe(part, seen) for part in value)]
    return [type(value).__name__, *parts]


def through_a_file(state):
    file = io.BytesIO()
    archive.write(file, "test", 1, state)
    return archive.decode(archive.unzip(file, "it"), "it", "test", 1)


@pytest.mark.parametrize("seed", range(20))
def test_any_changes_to_plain_objects_come_back(seed):
    first, second = [[]], [[]]
    for pool in (first, second):
        grow(random.Random(seed), pool, 40)
    held_by_the_script = list(second)
    graph, later = Graph({"pool": first}), Graph({"pool": second})
    grow(random.Random(-seed - 1), first, 80)
    state, losses, _ = graph.capture()
    state = through_a_file(state)
    assert not losses and not later.compare(state) and not later.restore(state)
    assert describe(second, {}) == describe(first, {})
    assert all(old is new for old, new in zip(held_by_the_script, second, strict=False) if isinstance(old, list))
