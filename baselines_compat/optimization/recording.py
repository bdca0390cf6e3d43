"""The operations that torch performs for one call of a function, as a list that can be performed again.

Every tensor keeps its memory, so views are made only once, and autograd and the networks' Python never run again.
On a GPU, the list is captured as a CUDA graph, which launches all its kernels at once.
"""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

Results = dict[str, Tensor]

# These read nothing of their argument but its shape.
_BLANKS = ("ones_like", "zeros_like", "new_zeros", "new_ones")
_ARITHMETIC = ("add", "sub", "mul", "div")
# These can write their result in place. That of any other operation is copied.
_WRITE_TO_OUT = (
    *_ARITHMETIC,
    *"addmm mm addmv mv tanh exp log neg abs pow addcmul clamp minimum maximum where".split(),
    *"_log_softmax _log_softmax_backward_data".split(),
    *"gt ge le lt eq sum cat stack gather scatter_add argmax logical_and".split(),
)
_WRITE_TO_GRAD_INPUT = ("tanh_backward", "threshold_backward", "mse_loss_backward")


class CannotRecord(Exception):
    """The function looks at its tensors' values, so another call might take other steps."""


class Operation(NamedTuple):
    function: Any
    args: tuple
    kwargs: dict[str, Any]
    result: Any

    @property
    def name(self) -> str:
        return self.function.overloadpacket.__name__

    @property
    def is_in_place(self) -> bool:
        return self.name.endswith("_")

    @property
    def reads(self) -> set[int]:
        return memory_of([self.args, [*self.kwargs.values()]])

    @property
    def makes_memory(self) -> bool:
        """A view does not, and nor does an operation in place."""
        return not memory_of(self.result) <= self.reads


class _Recorder(TorchDispatchMode):
    def __init__(self) -> None:
        super().__init__()
        self.operations: list[Operation] = []

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Otherwise torch imports its compiler, which takes seconds.

    def __torch_dispatch__(self, function: Any, types: Any, args: tuple = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        self.operations.append(Operation(function, args, kwargs or {}, result))
        return result


class Recording:
    """`inputs` are copied. The function must change nothing but tensors, and give the same result if it is repeated."""

    def __init__(self, function: Callable[[list[Tensor]], Results], inputs: Sequence[Tensor]) -> None:
        self.inputs = [tensor.clone(memory_format=torch.contiguous_format) for tensor in inputs]
        with _Recorder() as recorder:
            results = function(self.inputs)
            self.results = {name: result.detach() for name, result in results.items()}
        self.operations = recorder.operations
        operations = [operation for operation in self.operations if not _is_view(operation)]
        # What the function leaves behind, such as gradients, is among these.
        self.changed = [operation.args[0] for operation in operations if operation.is_in_place]
        with torch.inference_mode():
            self._calls = [_quickest_call(operation) for operation in _without_constants(operations)]
        self._graph = self._capture() if self.inputs[0].is_cuda else None

    def _capture(self) -> torch.cuda.CUDAGraph:
        for operation in self.operations:
            # A graph cannot hold a copy from the host, and `lift_fresh` marks a tensor that was made by one.
            if operation.name == "lift_fresh" or any(part.is_cpu and part.ndim for part in _tensors(operation[1:])):
                raise CannotRecord(operation.name)
        graph, stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        # cuBLAS and cuDNN set up their memory at their first use of a stream, which must come before the capture.
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            self._perform()
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            self._perform()
        return graph

    def _perform(self) -> None:
        with torch.inference_mode():
            for call in self._calls:
                call()

    def play(self, inputs: Sequence[Tensor]) -> Results:
        """The results are overwritten by the next call."""
        torch._foreach_copy_(self.inputs, list(inputs))
        if self._graph is None:
            self._perform()
        else:
            self._graph.replay()
        return self.results


def _tensors(values: Any) -> Iterator[Tensor]:
    for value in values if isinstance(values, list | tuple) else [values]:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from _tensors(value)


def memory_of(values: Any) -> set[int]:
    return {tensor.untyped_storage().data_ptr() for tensor in _tensors(values)}


def _is_view(operation: Operation) -> bool:
    if not memory_of(operation.result) and not operation.is_in_place:
        raise CannotRecord(operation.name)
    return not operation.is_in_place and memory_of(operation.result) <= memory_of(operation.args)


def _without_constants(operations: list[Operation]) -> Iterator[Operation]:
    """Backward passes start from a 1, and divide it by sizes. Such results stay as they are."""
    overwritten = memory_of([operation.args[0] for operation in operations if operation.is_in_place])
    constants: set[int] = set()
    for operation in operations:
        is_constant = operation.name in _BLANKS or operation.reads <= constants
        if is_constant and not operation.is_in_place and overwritten.isdisjoint(memory_of(operation.result)):
            constants |= memory_of(operation.result)
        else:
            yield operation


def _quickest_call(operation: Operation) -> Callable[[], object]:
    function, args, kwargs, result = operation
    has_number = operation.name in _ARITHMETIC and isinstance(args[1], int | float)
    # A GPU divides by a number otherwise than by a tensor, and its graph has no overhead to save.
    if has_number and result.is_cpu and result.dtype == args[0].dtype:
        args = (args[0], result.new_tensor(args[1]), *args[2:])
    if operation.is_in_place:
        return functools.partial(getattr(Tensor, operation.name, function), *args, **kwargs)
    if operation.name in _WRITE_TO_OUT and function is not torch.ops.aten.sum.default:
        return functools.partial(getattr(torch, operation.name), *args, **kwargs, out=result)
    if operation.name == "relu":
        return functools.partial(torch.clamp_min, *args, 0, out=result)
    if operation.name in _WRITE_TO_GRAD_INPUT:
        return functools.partial(function.overloadpacket.grad_input, *args, **kwargs, grad_input=result)
    if operation.name == "_to_copy":
        return functools.partial(result.copy_, args[0])
    if isinstance(result, Tensor):
        return lambda: result.copy_(function(*args, **kwargs))

    def call_and_copy() -> None:
        for old, new in zip(_tensors(result), _tensors(function(*args, **kwargs)), strict=True):
            old.copy_(new)

    return call_and_copy
