"""A tensor's graph, which no checkpoint can hold. A restored tensor has a node in its place that refuses to be used."""

import functools
import sys
from typing import Any, NamedTuple

from baselines_compat.support.errors import UserError

_MOST_NODES = 256


class Graph(NamedTuple):
    operation: str  # The last one.
    is_spent: bool  # Whether a backward pass has freed it, so that no other can use it.


def as_plain_tensors() -> Any:
    """Within this, a subclass's `__torch_function__` does not run."""
    return sys.modules["torch"]._C.DisableTorchFunctionSubclass()


def describe(tensor: Any) -> tuple[str, bool] | None:
    """The fields of `Graph`, or None for a leaf."""
    if (last := tensor.grad_fn) is None:
        return None
    nodes, seen = [last], {last}
    for node in nodes:
        if _is_spent(node):
            return last.name(), True
        if len(nodes) < _MOST_NODES:
            earlier = [one for one, _ in node.next_functions if one is not None and one not in seen]
            seen.update(earlier)
            nodes += earlier
    return last.name(), False


def exponent_of(tensor: Any) -> Any:
    """The leaf of which a tensor is the exponential, if it is. SAC keeps its temperature so from update to update."""
    last = tensor.grad_fn
    if last is None or not (last.name() == "ExpBackward0" or hasattr(last, "derivative")) or _is_spent(last):
        return None
    return getattr(last.next_functions[-1][0], "variable", None)


def join_to_exponent(tensor: Any, leaf: Any) -> None:
    """Give the tensor that graph again. The leaf may have moved on, but the derivative is the tensor's own value."""
    torch = sys.modules["torch"]

    class Exp(torch.autograd.Function):  # type: ignore[name-defined, misc]
        @staticmethod
        def forward(node: Any, tensor: Any, leaf: Any) -> Any:
            node.derivative = tensor.detach().clone()
            node.mark_dirty(tensor)
            return tensor

        @staticmethod
        def backward(node: Any, gradient: Any) -> Any:
            return None, gradient * node.derivative

    with torch.enable_grad():
        Exp.apply(tensor, leaf.requires_grad_())


@functools.cache
def _saved_names(cls: Any) -> list[str]:
    return [name.removeprefix("_raw") for name in dir(cls) if name.startswith("_raw_saved_")]


def _is_spent(node: Any) -> bool:
    """Reading what a node has saved fails exactly where a backward pass would."""
    if isinstance(lost := getattr(node, "lost_graph", None), Graph):
        return lost.is_spent
    try:
        for name in _saved_names(node.__class__):
            # A hook, such as that of `torch.utils.checkpoint`, might run the script's code.
            if getattr(getattr(node, f"_raw{name}"), "unpack_hook", None) is None:
                getattr(node, "saved_tensors" if name == "_saved_tensors" else name)
    except RuntimeError:
        return True
    return False


def cut(tensor: Any, graph: tuple[str, bool] | None) -> None:
    """Give the tensor, in place, a stand-in for the graph that `describe` told of."""
    torch = sys.modules["torch"]
    if graph is not None:
        with torch.enable_grad():
            _stand_in().apply(tensor, torch.zeros((), requires_grad=True), Graph(*graph))
    elif tensor.grad_fn is not None and tensor._base is None:
        tensor.detach_()


@functools.cache
def _stand_in() -> Any:
    class LostGraph(sys.modules["torch"].autograd.Function):  # type: ignore[name-defined, misc]
        @staticmethod
        def forward(node: Any, tensor: Any, leaf: Any, graph: Graph) -> Any:
            node.lost_graph = graph
            node.mark_dirty(tensor)
            return tensor

        @staticmethod
        def backward(node: Any, gradient: Any) -> Any:
            raise UserError(
                f"The script back-propagates through a tensor of shape {tuple(gradient.shape)} that was computed "
                f"(by {node.lost_graph.operation}) before the checkpoint from which it resumed. A checkpoint holds a "
                "tensor's value, but not its graph. Compute it again from saved inputs, or detach() it."
            )

    return LostGraph
