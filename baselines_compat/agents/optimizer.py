"""Gradient steps over all ranks.

The weights lie in one flat vector, and each rank updates one shard of it, then shares the result. That sends
what an all-reduce would, but no rank repeats another's arithmetic, and all end with the very same weights.
"""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from baselines_compat.parallel.world import World


class Optimizer:
    """Averages gradients over the ranks and clips their norm. A subclass has the update rule."""

    def __init__(self, parameters: Iterable[nn.Parameter], world: World, max_grad_norm: float | None = None) -> None:
        self.parameters, self.world, self.max_grad_norm = list(parameters), world, max_grad_norm
        self.count = sum(parameter.numel() for parameter in self.parameters)
        self.weights = self.parameters[0].new_zeros(world.size, math.ceil(self.count / world.size))
        self.gradient = torch.zeros_like(self.weights)
        self._gradients = self._views(self.gradient)
        for parameter, view in zip(self.parameters, self._views(self.weights), strict=True):
            parameter.data = view.copy_(parameter.data)
        self.weights.copy_(torch.from_numpy(world.broadcast(self.weights.cpu().numpy())))
        self.shard = self.weights[world.rank]
        self.moments = self.shard.new_zeros(2, len(self.shard))
        self.steps = 0

    def _views(self, flat: Tensor) -> list[Tensor]:
        views, offset = [], 0
        for parameter in self.parameters:
            views.append(flat.as_strided(parameter.shape, parameter.stride(), offset))
            offset += parameter.numel()
        return views

    def minimize(self, loss: Tensor, learning_rate: float) -> None:
        gradients = torch.autograd.grad(loss, self.parameters, allow_unused=True, materialize_grads=True)
        torch._foreach_copy_(self._gradients, gradients)
        gradient = self.gradient[0]
        if self.world.size > 1:
            gradient = torch.from_numpy(self.world.sum_shards(self.gradient.cpu().numpy())).to(gradient.device)
        divisor = float(self.world.size)
        if self.max_grad_norm is not None:
            norm = math.sqrt(self.world.sum([float(gradient.dot(gradient))])[0])
            divisor = max(divisor, norm / self.max_grad_norm)
        self.steps += 1
        self._update(gradient if divisor == 1 else gradient.div_(divisor), learning_rate)
        if self.world.size > 1:
            weights = self.weights.cpu()
            self.world.share_shards(weights.numpy())
            self.weights.copy_(weights)

    def _update(self, gradient: Tensor, learning_rate: float) -> None:
        raise NotImplementedError

    def state_dict(self) -> dict[str, Any]:
        """This rank's part of the state. `join` makes a whole of all ranks' parts."""
        return {"steps": self.steps, "moments": self.moments.cpu().numpy().copy()}

    def join(self, parts: list[dict[str, Any]]) -> dict[str, Any]:
        return parts[0] | {"moments": np.concatenate([part["moments"] for part in parts], axis=1)[:, : self.count]}

    def load_state_dict(self, whole: dict[str, Any]) -> None:
        self.steps = whole["steps"]
        own = whole["moments"][:, self.world.rank * len(self.shard) :][:, : len(self.shard)]
        self.moments[:, : own.shape[1]] = torch.from_numpy(own)


class Adam(Optimizer):
    """Adam with epsilon where TensorFlow puts it, before the bias correction, so that old settings carry over."""

    BETAS = (0.9, 0.999)

    def __init__(
        self,
        parameters: Iterable[nn.Parameter],
        world: World,
        max_grad_norm: float | None = None,
        epsilon: float = 1e-8,
    ) -> None:
        super().__init__(parameters, world, max_grad_norm)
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
