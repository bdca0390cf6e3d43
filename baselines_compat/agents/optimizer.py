"""Gradient steps over all ranks, on weights that lie in one flat vector."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from baselines_compat.agents.exchange import choose_exchange
from baselines_compat.parallel.world import World


class Optimizer:
    """Averages gradients over the ranks and clips their norm. A subclass has the update rule."""

    def __init__(self, parameters: Iterable[nn.Parameter], world: World) -> None:
        self.parameters, self.world = [parameter for parameter in parameters if parameter.requires_grad], world
        self.count = sum(parameter.numel() for parameter in self.parameters)
        self.exchange = choose_exchange(world, self.count, self.parameters[0].device)
        shards = self.exchange.shards
        self.weights = self.parameters[0].new_zeros(shards, math.ceil(self.count / shards))
        self.gradient = torch.zeros_like(self.weights)
        self.gradients = self._views(self.gradient)
        for parameter, view in zip(self.parameters, self._views(self.weights), strict=True):
            parameter.data = view.copy_(parameter.data)
        self.shard = self.weights[self.exchange.own]
        self.moments = self.shard.new_zeros(2, len(self.shard))
        self.steps = 0

    def _views(self, flat: Tensor) -> list[Tensor]:
        views, offset = [], 0
        for parameter in self.parameters:
            views.append(flat.as_strided(parameter.shape, parameter.stride(), offset))
            offset += parameter.numel()
        return views

    def backward(self, loss: Tensor) -> None:
        """Leave this rank's gradient in `gradients`."""
        gradients = torch.autograd.grad(loss, self.parameters, allow_unused=True, materialize_grads=True)
        with torch.no_grad():
            torch._foreach_copy_(self.gradients, gradients)

    def clip_each(self, limit: float) -> None:
        """Clip the norm of each tensor's gradient by itself."""
        if self.gradient.norm() > limit:
            for gradient in self.gradients:
                gradient.mul_(limit / gradient.norm().clamp(limit))

    def step(self, learning_rate: float, max_grad_norm: float | None = None) -> None:
        gradient, divisor = self.exchange.reduce(self.gradient), float(self.world.size)
        if max_grad_norm is not None:
            divisor = max(divisor, math.sqrt(self.exchange.total(float(gradient.dot(gradient)))) / max_grad_norm)
        self.steps += 1
        self._update(gradient if divisor == 1 else gradient.div_(divisor), learning_rate)
        self.exchange.share(self.weights)

    def minimize(self, loss: Tensor, learning_rate: float, max_grad_norm: float | None = None) -> None:
        self.backward(loss)
        self.step(learning_rate, max_grad_norm)

    def _update(self, gradient: Tensor, learning_rate: float) -> None:
        raise NotImplementedError

    def state_dict(self) -> dict[str, Any]:
        """This rank's part of the state. `join` makes a whole of all ranks' parts."""
        return {"steps": self.steps, "moments": self.moments.cpu().numpy().copy()}

    def join(self, parts: list[dict[str, Any]]) -> dict[str, Any]:
        return parts[0] | {"moments": np.concatenate([part["moments"] for part in parts], axis=1)[:, : self.count]}

    def load_state_dict(self, whole: dict[str, Any]) -> None:
        self.steps = whole["steps"]
        own = whole["moments"][:, self.exchange.own * len(self.shard) :][:, : len(self.shard)]
        self.moments[:, : own.shape[1]] = torch.from_numpy(own)


class Adam(Optimizer):
    """Adam with epsilon where TensorFlow puts it, before the bias correction, so that old settings carry over."""

    BETAS = (0.9, 0.999)

    def __init__(self, parameters: Iterable[nn.Parameter], world: World, epsilon: float = 1e-8) -> None:
        super().__init__(parameters, world)
        self.epsilon = epsilon
        self._step = self.shard.new_zeros(())
        self._mean, self._square = self.moments

    def _update(self, gradient: Tensor, learning_rate: float) -> None:
        beta1, beta2 = self.BETAS
        # The kernel behind torch.optim.Adam(fused=True), whose wrapper takes a second to import its compiler.
        torch._fused_adam_(
            [self.shard],
            [gradient],
            [self._mean],
            [self._square],
            [],
            [self._step.fill_(self.steps)],
            lr=learning_rate,
            beta1=beta1,
            beta2=beta2,
            weight_decay=0.0,
            eps=self.epsilon / math.sqrt(1 - beta2**self.steps),
            amsgrad=False,
            maximize=False,
        )


class RMSProp(Optimizer):
    """As in TensorFlow, the mean square starts at 1, and epsilon goes under the root."""

    def __init__(
        self, parameters: Iterable[nn.Parameter], world: World, decay: float, momentum: float, epsilon: float
    ) -> None:
        super().__init__(parameters, world)
        self.decay, self.momentum, self.epsilon = decay, momentum, epsilon
        self._velocity, self._square = self.moments
        self._square.fill_(1)

    def _update(self, gradient: Tensor, learning_rate: float) -> None:
        self._square.lerp_(gradient.square(), 1 - self.decay)
        self._velocity.mul_(self.momentum).addcdiv_(
            gradient, (self._square + self.epsilon).sqrt_(), value=learning_rate
        )
        self.shard.sub_(self._velocity)
