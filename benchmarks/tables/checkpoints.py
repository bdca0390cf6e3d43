"""A checkpoint of a script's replay, beside `pickle` on the same data."""

import collections
import functools
import gc
import multiprocessing
import pickle
import resource
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from benchmarks.table import Row, Table

Transition = collections.namedtuple("Transition", "state action reward next_state done")


def arrays(stream: np.random.Generator) -> Iterator[Any]:
    while True:
        yield stream.random(4, np.float32)


def stacks(stream: np.random.Generator) -> Iterator[Any]:
    """The frames are small, so that a million fit in 2 GB."""
    from baselines_compat.atari.wrappers import LazyFrames

    frames: collections.deque[np.ndarray] = collections.deque(maxlen=4)
    while True:
        frames.append(stream.integers(0, 256, (32, 32, 1), np.uint8))
        yield LazyFrames(list(frames))


def tensor(values: Any) -> Any:
    import torch

    return torch.tensor(values)


def with_tensors(state: Any, action: int, reward: float, next_state: Any, done: bool) -> Transition:
    return Transition(state, tensor([[action]]), tensor([reward]), next_state, done)


CASES: dict[str, tuple[Callable[[np.random.Generator], Iterator[Any]], Callable[..., Any]]] = {
    "tuples": (arrays, lambda *parts: parts),
    "views": (lambda stream: (state.reshape(1, 4) for state in arrays(stream)), lambda *parts: list(parts)),
    "dicts": (arrays, lambda *parts: Transition(*parts)._asdict()),
    "objects": (arrays, lambda *parts: SimpleNamespace(**Transition(*parts)._asdict())),
    "frames": (stacks, lambda *parts: parts),
    "tensors": (lambda stream: map(tensor, arrays(stream)), with_tensors),
}


def timed(function: Callable[[], Any]) -> tuple[Any, float]:
    began = time.process_time()
    return function(), time.process_time() - began


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(name: str, count: int) -> dict[str, float]:
    from baselines_compat.checkpoints.objects.chunks import Chunks
    from baselines_compat.checkpoints.objects.tracker import Tracker

    script = SimpleNamespace(replay=collections.deque(maxlen=count))
    tracker, (observations, transition) = Tracker({"script": script}), CASES[name]
    gc.disable()
    states = observations(np.random.default_rng(0))
    state = next(states)
    for step in range(count):
        script.replay.append(transition(state, step % 4, step / 7, state := next(states), step % 200 == 0))
    before = peak_memory()
    with tempfile.TemporaryDirectory() as folder:
        (saved, losses), saving = timed(lambda: tracker.capture(Chunks(Path(folder))))
        growth = peak_memory() / before
        # `pickle` needs minutes and many gigabytes for millions of tensors, so it gets a tenth of the data.
        tenth = list(script.replay)[: count // 10]
        pickled, pickling = timed(lambda: pickle.dumps(tenth, pickle.HIGHEST_PROTOCOL))
        _, unpickling = timed(lambda: pickle.loads(pickled))
        script.replay.clear()
        failed, restoring = timed(lambda: tracker.restore(saved, Chunks(Path(folder))))
    assert not losses and not failed and len(script.replay) == count
    return {"save": saving, "restore": restoring, "memory": growth, "dumps": 10 * pickling, "loads": 10 * unpickling}


@functools.cache
def figures(name: str, count: int) -> dict[str, float]:
    """From one round, in a process of its own."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(measure, (name, count))


def rows(count: int, *keys: str) -> list[Row]:
    def figure(name: str, key: str) -> float:
        return figures(name, count)[key]

    return [Row(f"{count:,} {name}", *(functools.partial(figure, name, key) for key in keys)) for name in CASES]


def tables():
    for count in (10**4, 10**6):
        yield Table("Saving transitions", "`pickle`", rows(count, "save", "dumps"), "seconds of CPU", rounds=1)
        yield Table("Restoring them", "`pickle`", rows(count, "restore", "loads"), "seconds of CPU", rounds=1)
    yield Table("The peak of memory while saving", "", rows(10**6, "memory"), "times that before", rounds=1)
