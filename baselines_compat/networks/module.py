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
