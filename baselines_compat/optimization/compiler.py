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
    "cpp.enable_floating_point_contract_flag": "fast",
    "aot_inductor.allow_stack_allocation": True,  # Making a tensor for each result would take a third of the time.
    # These two only shorten the compiling.
    "cpp.vec_isa_ok": True,
    "aot_inductor.precompile_headers": False,
}
STACK_BYTES = 2**21  # A quarter of what Linux gives a thread.
# The bounds on a matrix product's terms between which its rows are summed `ROWS` at a time.
FEW_TERMS, MANY_TERMS = 40_000, 2**22
ROWS = 8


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
    from torch._inductor.codegen import cpp_wrapper_cpu_array_ref
    from torch.fx.experimental.proxy_tensor import make_fx

    def examples() -> list[torch.Tensor]:
        torch.manual_seed(0)
        blanks = [torch.empty_strided(shape, stride, dtype=dtype) for shape, stride, dtype in layouts]
        return [blank.normal_(std=0.1) if blank.is_floating_point() else blank.zero_() for blank in blanks]

    cpp_wrapper_cpu_array_ref.MAX_STACK_ALLOCATION_SIZE = STACK_BYTES
    known = torch._inductor.list_options()
    options: dict[str, Any] = {name: value for name, value in OPTIONS.items() if name in known}
    products: dict = {torch.ops.aten.mm.default: product, torch.ops.aten.addmm.default: affine}
    with torch.no_grad():
        in_loops = make_fx(graph, products, "fake", _allow_non_fake_inputs=True)(*examples())
        path = str(torch._inductor.aot_compile(in_loops, tuple(examples()), options=options))
    runner = torch._C._aoti.AOTIModelContainerRunnerCpu(path, 1)
    ours, theirs = examples(), examples()
    for found, expected in zip((*runner.run(list(ours)), *ours), (*graph(*theirs), *theirs), strict=True):
        found, expected = found.double().nan_to_num(), expected.double().nan_to_num()
        # Rounding can tip a single ReLU, so the elements are not compared one by one.
        if (found - expected).norm() > 0.02 * expected.norm() + 1e-6:
            sys.exit("its results were wrong")
    return path


def product(left: Any, right: Any) -> Any:
    """A small matrix product as sums, which Inductor merges with the loops around them. That beats a call of BLAS."""
    import torch
    from torch._inductor.inductor_prims import force_stride_order

    terms, columns = left.numel() * right.shape[1], right.shape[1]
    if terms > MANY_TERMS or (terms > FEW_TERMS and len(left) % ROWS):
        return NotImplemented
    if columns >= 16:
        right = force_stride_order(right, (columns, 1))  # So many fill a vector, if they lie side by side.
    if terms <= FEW_TERMS:
        return (left[:, :, None] * right).sum(1)
    # Blocks of rows share one loop, in which they read `right` once and keep their sums in registers.
    blocks = force_stride_order(left, left.stride()).chunk(ROWS)
    return torch.cat([(block[:, :, None] * right).sum(1) for block in blocks])


def affine(bias: Any, left: Any, right: Any, **scales: float) -> Any:
    plain = NotImplemented if scales else product(left, right)
    return plain if plain is NotImplemented else plain + bias


if __name__ == "__main__":
    main(Path(sys.argv[1]))
