"""What the policy classes make of their arguments, and the attributes that only a graph has."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from baselines_compat.legacy.tensorflow.activations import is_torch_module
from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH, NeedsGraph
from baselines_compat.legacy.tensorflow.layers import conv_to_fc, nature_cnn, split_net_arch
from baselines_compat.support.errors import FailedCheck, UserError
from baselines_compat.support.notices import say_once

LOST = {"$lost": True}  # Stands for an argument that a file could not hold, or that could not be read.
_CONV_OPTIONS = {"pad", "data_format", "one_dim_bias"}


class GraphAttribute:
    """One attribute under the names that releases gave it, in order of precedence. A subclass may assign any."""

    def __init__(self) -> None:
        self.names: list[str] = []

    def __set_name__(self, owner: type, name: str) -> None:
        self.names.append(name)

    def __get__(self, policy: Any, owner: type | None = None) -> Any:
        """Python comes here only if the very name that is read was never assigned."""
        if policy is None:
            return self
        for name in self.names:
            if (value := vars(policy).get(name)) is not None:
                return value
        return None if policy._has_graph else self._without_graph(policy)

    if TYPE_CHECKING:

        def __set__(self, policy: Any, value: Any) -> None: ...

    def _without_graph(self, policy: Any) -> Any:
        policy._refuse()


class InitialState(GraphAttribute):
    def _without_graph(self, policy: Any) -> Any:
        return policy._model.initial_state if hasattr(policy, "_model") else policy._refuse()


def note_idle(argument: str, when: str) -> None:
    say_once(f"The policy ignores {argument} {when}, as it did on the old stack.")


def refuse_kwargs(names: Any) -> None:
    if names:
        raise UserError(f"The policy does not take {', '.join(names)}.")


def _check_extractor(cnn_extractor: Callable, feature_extraction: str, kwargs: dict[str, Any]) -> None:
    if feature_extraction != "cnn":
        refuse_kwargs(kwargs)
        if cnn_extractor is not nature_cnn:
            note_idle("cnn_extractor", "unless feature_extraction is 'cnn'")
    elif cnn_extractor is nature_cnn:
        refuse_kwargs([name for name in kwargs if name not in _CONV_OPTIONS])


def stock_extractor(cnn_extractor: Callable, feature_extraction: str, kwargs: dict[str, Any]) -> dict[str, Any]:
    """The extractor's fields of an `Architecture`."""
    if is_torch_module(cnn_extractor):
        return {"extractor": cnn_extractor, "extractor_kwargs": kwargs}
    _check_extractor(cnn_extractor, feature_extraction, kwargs)
    if feature_extraction == "cnn" and (kwargs or cnn_extractor is not nature_cnn):
        arguments = f" with {', '.join(kwargs)}" if kwargs else ""
        raise NeedsGraph(f"The cnn_extractor {getattr(cnn_extractor, '__name__', '')}{arguments} {NEEDS_GRAPH}")
    return {"extractor": "cnn" if feature_extraction == "cnn" else None}


def graph_extractor(cnn_extractor: Callable, feature_extraction: str, kwargs: dict[str, Any]) -> Callable:
    """The function from a graph's observations to their features."""
    if is_torch_module(cnn_extractor):
        name = getattr(cnn_extractor, "func", cnn_extractor).__name__
        raise UserError(
            f"The cnn_extractor {name} is a torch module, but the rest of the policy is TensorFlow code. "
            "Write both in TensorFlow, or use a stock policy and activation."
        )
    _check_extractor(cnn_extractor, feature_extraction, kwargs)
    return functools.partial(cnn_extractor, **kwargs) if feature_extraction == "cnn" else conv_to_fc


def widths(layers: Sequence[int] | None) -> tuple[int, ...]:
    sizes = (64, 64) if layers is None else tuple(layers)
    if not all(hasattr(size, "__float__") and size > 0 and size % 1 == 0 for size in sizes):
        raise FailedCheck(f"Layers are given by their widths, not as {layers}.")
    return tuple(map(int, sizes))


def split(net_arch: Any) -> tuple[list[Any], dict[str, Any]]:
    """The shared part of a `net_arch`, and its branches."""
    shared, actor, critic = split_net_arch(net_arch)
    branches, *rest = ([net_arch] if isinstance(net_arch, dict) else list(net_arch))[len(shared) :] or [{}]
    if rest or branches.keys() - {"pi", "vf"}:
        note_idle("the rest of net_arch", "after its branches 'pi' and 'vf'")
    return shared, {"actor": widths(actor), "critic": widths(critic)}


def ddpg_inputs(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The part of DDPG's architecture that its own settings decide, and not its policy."""
    low, high = settings.get("observation_range", (-5, 5))
    normalize = bool(settings.get("normalize_observations"))
    return {"normalize": normalize, "variance_floor": 1e-2, "clip": (float(low), float(high))}
