"""Branches, and the arrays that loops fill.

TensorFlow orders the uses of a TensorArray by passing a `flow` from one to the next. Here the flow is the content.
"""

import torch
from torch import Tensor

from baselines_compat.tf_graphs.operations.operation import Ints, Operation

Flow = tuple[Tensor | None, ...]


def create(device: torch.device, size: int) -> tuple[None, Flow]:
    return None, (None,) * size


def write(handle: None, index: int, value: Tensor, flow: Flow) -> Flow:
    return (*flow[:index], *[None] * (index - len(flow)), value, *flow[index + 1 :])


def read(handle: None, index: int, flow: Flow) -> Tensor:
    if index < 0 or (value := flow[index]) is None:
        raise ValueError(f"element {index} of the TensorArray has not been written")
    return value


def scatter(handle: None, indices: Ints, values: Tensor, flow: Flow) -> Flow:
    for index, value in zip(indices, values.unbind(), strict=True):
        flow = write(handle, index, value, flow)
    return flow


def gather(handle: None, indices: Ints, flow: Flow) -> Tensor:
    return torch.stack([read(handle, index, flow) for index in indices])


def size(device: torch.device, handle: None, flow: Flow) -> Tensor:
    return torch.tensor(len(flow), dtype=torch.int32, device=device)


OPERATIONS = {
    "If": Operation(lambda predicate, if_false, if_true: if_true if predicate else if_false, 3, static=(0,)),
    "TensorArrayGatherV3": Operation(gather, 3, static=(1,)),
    "TensorArrayReadV3": Operation(read, 3, static=(1,)),
    "TensorArrayScatterV3": Operation(scatter, 4, static=(1,)),
    "TensorArraySizeV3": Operation(size, 2, on_device=True),
    "TensorArrayV3": Operation(create, static=(0,), outputs=2, on_device=True),
    "TensorArrayWriteV3": Operation(write, 4, static=(1,)),
}
