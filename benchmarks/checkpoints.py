"""What a checkpoint of a script's replay costs, beside `pickle` on the same data.

Run `python -m benchmarks.checkpoints`. Times are seconds of CPU. Each case runs in a process of its own.
"""

import argparse
import collections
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
import torch

from baselines_compat.atari.wrappers import LazyFrames
from baselines_compat.checkpoints.objects.chunks import Chunks
from baselines_compat.checkpoints.objects.tracker import Tracker

Transition = collections.namedtuple("Transition", "state action reward next_state done")


def arrays(stream: np.random.Generator) -> Iterator[Any]:
    while True:
        yield stream.random(4, np.float32)


def stacks(stream: np.random.Generator) -> Iterator[Any]:
    """The frames are small, so that a million fit in 2 GB."""
    frames: collections.deque[np.ndarray] = collections.deque(maxlen=4)
    while True:
        frames.append(stream.integers(0, 256, (32, 32, 1), np.uint8))
        yield LazyFrames(list(frames))


def with_tensors(state: Any, action: int, reward: float, next_state: Any, done: bool) -> Transition:
    return Transition(state, torch.tensor([[action]]), torch.tensor([reward]), next_state, done)


CASES: dict[str, tuple[Callable[[np.random.Generator], Iterator[Any]], Callable[..., Any]]] = {
    "tuples": (arrays, lambda *parts: parts),
    "views": (lambda stream: (state.reshape(1, 4) for state in arrays(stream)), lambda *parts: list(parts)),
    "dicts": (arrays, lambda *parts: Transition(*parts)._asdict()),
    "objects": (arrays, lambda *parts: SimpleNamespace(**Transition(*parts)._asdict())),
    "frames": (stacks, lambda *parts: parts),
    "tensors": (lambda stream: map(torch.tensor, arrays(stream)), with_tensors),
}


def timed(function: Callable[[], Any]) -> tuple[Any, float]:
    began = time.process_time()
    return function(), time.process_time() - began


def peak_memory() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def measure(name: str, count: int) -> None:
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
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
        _, entering = timed(lambda: Tracker({"script": script}))
        # `pickle` needs minutes and many gigabytes for millions of tensors, so it gets a tenth of the data.
        tenth = list(script.replay)[: count // 10]
        pickling = 10 * timed(lambda: pickle.dumps(tenth, pickle.HIGHEST_PROTOCOL))[1]
        script.replay.clear()
        failed, restoring = timed(lambda: tracker.restore(saved, Chunks(Path(folder))))
    assert not losses and not failed and len(script.replay) == count
    print(
        f"{name:8} save {saving:5.1f} s ({saving / pickling:.2f} of pickle), memory {growth:.2f} times, "
        f"disk {size / 1e6:5.0f} MB, restore {restoring:5.1f} s, entry {entering * 1000:3.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--transitions", type=int, default=10**6)
    arguments = parser.parse_args()
    for name in arguments.cases:
        process = multiprocessing.get_context("fork").Process(target=measure, args=(name, arguments.transitions))
        process.start()
        process.join()
        if process.exitcode:
            raise SystemExit(f"The case {name} failed.")


if __name__ == "__main__":
    main()
