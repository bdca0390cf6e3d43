"""Each line of HABITS, and what it gave in its day. test_era.py runs this under the script runner."""

# ruff: noqa: F401
import collections
import copy
import fractions
import inspect
import io
import os
import pickle
import random
import sys
import time

import cloudpickle
import matplotlib.cm
import numpy as np
import pandas as pd
import torch


def stored(value, dtype):
    values = np.zeros(1, dtype)
    values[0] = value
    return values.tolist()


def saved(save, value):
    file = io.BytesIO()
    save(file, value)
    return io.BytesIO(file.getvalue())


def seeded(seed, draw):
    random.seed(seed)
    return draw()


def imported(statement, name):
    exec(statement, names := {})
    return names[name]


def item_set(*args):
    values = np.zeros((2, 2), int)
    values.itemset(*args)
    return values.tolist()


def registered():
    matplotlib.cm.register_cmap("own", matplotlib.cm.get_cmap("gray", 3))
    return matplotlib.cm.get_cmap("own").N


def patched():
    load = np.load
    np.load = lambda file: load(file).size
    sizes = [module.load(saved(np.save, {})) for module in (np, sys.modules["numpy"])]
    np.load = load
    return sizes, sys.modules["numpy"].load is load


one = np.array([2.5])
table = pd.DataFrame({"run": [0, 0], "step": [1, 2], "score": [3, 4]})
HABITS = {
    "imported('from cv2 import destroyAllWindows', 'destroyAllWindows')()": None,
    "torch.symeig(torch.eye(2))[0].tolist()": [1, 1],
    "np.float, np.int, np.object, np.float_, np.infty, np.NINF": (float, int, object, np.float64, np.inf, -np.inf),
    "np.product([2, 3]), np.asscalar(one), np.alen([1]), np.trapz([1, 3]), np.math.floor(2.5)": (6, 2.5, 1, 2, 2),
    "np.in1d([[1, 2]], [2]).tolist(), np.asfarray([1], int).dtype.name": ([False, True], "float64"),
    "imported('from numpy import *', 'Inf'), imported('from numpy import array', 'array')(1, copy=False)": (np.inf, 1),
    "imported('from numpy import *; larger = max(-1, 0)', 'larger')": 0,
    "np.array(one, copy=False) is one, np.array(one) is one, np.array([one], copy=False).shape": (True, False, (1, 1)),
    "np.array([[1, 2], [3]]).tolist(), np.asarray([1, one]).dtype.name": ([[1, 2], [3]], "object"),
    "np.array([1, one], 'f').tolist()": [1, 2.5],
    "np.array([[1, 2], [3]], 'f')": ValueError,
    "np.load(saved(np.save, {'a': 1})).item()": {"a": 1},
    "np.load(saved(np.save, {'a': 1}), allow_pickle=False)": ValueError,
    "patched()": ([1, 1], False),
    "np.linspace(0, 1, 3.7).tolist()": [0, 0.5, 1],
    "np.stack([n] for n in (1, 2)).tolist(), np.hstack({1: [1]}.values()).tolist()": ([[1], [2]], [1]),
    "np.sum(n for n in (1, 2)), np.fromstring(b'ab', 'u1').tolist()": (3, [97, 98]),
    "np.reshape([1], newshape=(1, 1)).shape, np.percentile([1, 2], 50, interpolation='lower')": ((1, 1), 1),
    "np.array([1, 3], 'u1').tostring(), np.array([1, 3]).ptp()": (b"\1\3", 2),
    "item_set(3, 7), item_set((0, 1), 7), item_set(0, 1, 7)": ([[0, 0], [0, 7]], [[0, 7], [0, 0]], [[0, 7], [0, 0]]),
    "float(one), int(one), stored(one, 'f'), stored(one[None], 'i')": (2.5, 2, [2.5], [2]),
    "float(np.ones(2))": TypeError,
    "stored(np.ones(2), 'f')": ValueError,
    "torch.load(saved(lambda file, value: torch.save(value, file), range(3)))": range(3),
    "imported('from torch._six import container_abcs', 'container_abcs')": collections.abc,
    "imported('import torch._six', 'torch')._six.PY3": True,
    "table.append({'run': 1, 'step': 1, 'score': 5}, ignore_index=True).score.as_matrix().tolist()": [3, 4, 5],
    "table.pivot('run', 'step', 'score').as_matrix().tolist(), next(table.iteritems())[0]": ([[3, 4]], "run"),
    "table.run.append(table.score, ignore_index=True).to_dict()": {0: 0, 1: 0, 2: 3, 3: 4},
    "np.cross([1, 2], [3, 4]).tolist(), np.cross([[1, 2]], [3, 4, 5]).tolist()": (-2, [[10, -5, -2]]),
    "random.Random(np.int64(-5)).random(), random.Random(0).sample({7}, 1)": (0.02309888160478102, [7]),
    "np.load(saved(np.save, np.array([os.getcwd])))": ValueError,
    "torch.load(saved(lambda file, value: torch.save(value, file), os.getcwd))": ValueError,
    "isinstance(True, np.bool), str((np.int64(1), np.float32(0.1), np.True_))": (True, "(1, 0.1, True)"),
    "registered()": 3,
    "collections.Iterable, imported('from collections import Set', 'Set')": (
        collections.abc.Iterable,
        collections.abc.Set,
    ),
    "time.clock, fractions.gcd(4, -6)": (time.process_time, -2),
    "inspect.getargspec(lambda a, b=1, **c: 0)": (["a", "b"], None, "c", (1,)),
    "seeded(np.int64(-5), random.random)": 0.02309888160478102,
    "seeded(np.int64(3), lambda: (random.sample({1, 2, 3}, 2), random.randint(0, 1e3)))": ([1, 3], 378),
    "random.randint(0, 1.5)": (TypeError if sys.version_info >= (3, 12) else ValueError),
    "imported('import imp', 'imp').load_source('loaded', 'site-packages/ancient.py').array.__name__": "array",
    "imported('from distutils.util import strtobool', 'strtobool')('No')": 0,
    "cloudpickle.loads(cloudpickle.dumps(lambda: np.array(1, copy=False)))()": 1,
    "pickle.loads(pickle.dumps([np.stack, np.array])), copy.deepcopy(np.load)": ([np.stack, np.array], np.load),
    "setattr(np, 'own', 1), sys.modules['numpy'].own, inspect.ismodule(np)": (None, 1, True),
}


@torch.jit.script
def compiled(x):
    return torch.relu(x)


for habit, expected in HABITS.items():
    try:
        result = eval(habit)
    except Exception as error:
        result = expected if isinstance(expected, type) and isinstance(error, expected) else error
    if result != expected:
        print(f"{habit} gives {result!r}")
print("habits tried")
