"""A program that compiles a graph with torch's Inductor: `python compiler.py LIBRARY < GRAPH`.

As a process of its own, it keeps Inductor's seconds of imports, its memory and its files out of a training.
"""

import os
import pickle
import shutil
import signal
import sys
import tempfile
from pathlib import Path
from typing import Any

from filelock import FileLock

OPTIONS = {
    "compile_threads": 1,
    "cpp.threads": 1,
    "cpp.enable_tiling_heuristics": False,  # They would leave a layer with few inputs without vector instructions.
    # These two only shorten the compiling.
    "cpp.vec_isa_ok": True,
    "aot_inductor.precompile_headers": False,
}


def main(library: Path) -> None:
    # A job's signals reach all its processes. Were this one to end, the training's last steps would round otherwise.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
        signal.signal(number, signal.SIG_IGN)
    message = sys.stdin.buffer.read()
    library.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(library.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=library.parent) as folder:
        if not library.exists():
            os.environ["TORCHINDUCTOR_CACHE_DIR"] = folder
            shutil.move(build(*pickle.loads(message)), library)


def build(graph: Any, layouts: list[tuple]) -> str:
    """The path of a shared library, which has been seen to give the graph's results."""
    import torch._inductor

    def examples() -> list[torch.Tensor]:
        torch.manual_seed(0)
        blanks = [torch.empty_strided(shape, stride, dtype=dtype) for shape, stride, dtype in layouts]
        return [blank.normal_(std=0.1) if blank.is_floating_point() else blank.zero_() for blank in blanks]

    known = torch._inductor.list_options()
    options = {name: value for name, value in OPTIONS.items() if name in known}
    with torch.no_grad():
        path = torch._inductor.aot_compile(graph, tuple(examples()), options=options)
    runner = torch._C._aoti.AOTIModelContainerRunnerCpu(path, 1)
    ours, theirs = examples(), examples()
    for found, expected in zip((*runner.run(list(ours)), *ours), (*graph(*theirs), *theirs), strict=True):
        found, expected = found.double().nan_to_num(), expected.double().nan_to_num()
        # Rounding can tip a single ReLU, so the elements are not compared one by one.
        if (found - expected).norm() > 0.02 * expected.norm() + 1e-6:
            sys.exit("its results were wrong")
    return str(path)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
