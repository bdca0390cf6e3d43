"""torch's modules, with less overhead on each call. Beside a small network's arithmetic, that overhead is large."""

from typing import Any

from torch import Tensor, nn
from torch.nn import functional


def hook_tables(module: nn.Module) -> tuple[dict, ...]:
    """Where a user's hooks on it are. No shortcut may pass by a layer that has any."""
    return module._forward_hooks, module._forward_pre_hooks, module._backward_hooks, module._backward_pre_hooks


class Module(nn.Module):
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._forward_hooks or self._forward_pre_hooks or self._backward_hooks or self._backward_pre_hooks:
            return super().__call__(*args, **kwargs)
        return self.forward(*args, **kwargs)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in vars(self).get("_modules", ()):
            vars(self)[name] = value  # torch would find it through the slow `__getattr__`.


class Linear(Module, nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        weights: Any = self._parameters
        return functional.linear(x, weights["weight"], weights["bias"])


class Wiring:
    """Where a network's layers keep their parts. Finding these anew would take longer than a small step."""

    def __init__(self, network: nn.Module) -> None:
        modules = list(network.modules())
        self._hooks = [table for module in modules for table in hook_tables(module)]
        self._layers = [module._modules for module in modules if module._modules]
        self._tensors: list[dict] = [table for part in modules for table in (part._parameters, part._buffers) if table]
        self._first_layers = _values(self._layers)

    def now(self) -> list[tuple[int, bool]] | None:
        """Each tensor's memory, and whether it learns. None if a user has added a hook or replaced a layer."""
        tensors = _values(self._tensors)
        has_hooks = any(self._hooks) or any([tensor._backward_hooks for tensor in tensors])
        if has_hooks or _values(self._layers) != self._first_layers:
            return None
        return [(tensor.data_ptr(), tensor.requires_grad) for tensor in tensors]


def _values(tables: list[dict]) -> list:
    return [value for table in tables for value in table.values()]
