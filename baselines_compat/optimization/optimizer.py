"""Gradient steps over all ranks, on weights that lie in one flat vector."""

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from baselines_compat.optimization.exchange import choose_exchange
from baselines_compat.parallel.world import World


def _may_exceed(norm: Tensor, limit: float) -> bool:
    """Reading a GPU's number would make the host wait, so there the clipping always runs."""
    return not norm.is_cpu or norm.item() > limit


class Optimizer:
    """Averages gradients over the ranks, and clips them. A subclass has the update rule.

    The flat vector is cut into shards, one for each rank where that pays. A rank steps its own shard alone.
    """

    def __init__(
        self, parameters: Iterable[nn.Parameter], world: World, moments: int = 2, one_copy: bool = False
    ) -> None:
        self.parameters = [parameter for parameter in parameters if parameter.requires_grad]
        self.world = world
        self._ends = np.cumsum([0, *(parameter.numel() for parameter in self.parameters)])
        self.count = int(self._ends[-1])
        self.exchange = choose_exchange(world, self.count, self.parameters[0].device, one_copy)
        self.weights, self.gradient = self.exchange.allocate(self.parameters[0], self.count)
        self.moments = self.weights.new_zeros(moments, self.weights.shape[1])
        self.steps = 0
        self._link()

    def _link(self) -> None:
        """Make the parameters, and all else that is a part of a flat vector, views of that vector."""
        self.gradients = self._views(self.gradient)
        for parameter, view in zip(self.parameters, self._views(self.weights), strict=True):
            parameter.data = view.copy_(parameter.data)
        self.shard = self.weights[self.exchange.own]

    def __setstate__(self, state: dict[str, Any]) -> None:
        # In a copy, each parameter has memory of its own again.
        vars(self).update(state)
        self._link()

    def _views(self, flat: Tensor) -> list[Tensor]:
        starts = zip(self.parameters, (int(flat.storage_offset()) + self._ends).tolist(), strict=False)
        return [flat.as_strided(parameter.shape, parameter.stride(), start) for parameter, start in starts]

    def backward(self, loss: Tensor) -> None:
        """Leave this rank's gradient in `gradients`."""
        found = torch.autograd.grad(loss, self.parameters, materialize_grads=True)
        for parameter, gradient, values in zip(self.parameters, self.gradients, found, strict=True):
            gradient.copy_(values)
            # A script's own `zero_grad` may have cut this link.
            if parameter.grad is not gradient:
                parameter.grad = gradient

    def clip_before_averaging(self, max_tensor_norm: float) -> None:
        """Clip the norm of each tensor's gradient on this rank alone."""
        for gradient in self.gradients:
            gradient.mul_(max_tensor_norm / gradient.norm().clamp(max_tensor_norm))

    def step(
        self, learning_rate: float, max_grad_norm: float | None = None, max_tensor_norm: float | None = None
    ) -> None:
        """Apply the ranks' mean gradient, after clipping its norm as a whole, or for each tensor by itself."""
        gradient = self.exchange.reduce(self.gradient)
        if self.world.size > 1:
            gradient.div_(self.world.size)
        if max_tensor_norm is not None and _may_exceed(self._norm(gradient), max_tensor_norm):
            self._clip_each_tensor(gradient, max_tensor_norm)
        if max_grad_norm is not None and _may_exceed(norm := self._norm(gradient), max_grad_norm):
            gradient.div_(norm.div_(max_grad_norm).clamp_(min=1))
        self.steps += 1
        self._update(gradient, learning_rate)
        self.exchange.share(self.weights)
        self.exchange.keep_equal(self.weights)

    def minimize(
        self,
        loss: Tensor,
        learning_rate: float,
        max_grad_norm: float | None = None,
        max_tensor_norm: float | None = None,
    ) -> None:
        self.backward(loss)
        self.step(learning_rate, max_grad_norm, max_tensor_norm)

    def _norm(self, shard: Tensor) -> Tensor:
        return self.exchange.total(shard.dot(shard)).sqrt_()

    def _clip_each_tensor(self, shard: Tensor, limit: float) -> None:
        ends = np.clip(self._ends - self.exchange.own * len(shard), 0, len(shard)).tolist()
        pieces = [shard[start:end] for start, end in itertools.pairwise(ends)]
        norms = self.exchange.total(torch.stack([piece.dot(piece) for piece in pieces])).sqrt_()
        torch._foreach_div_(pieces, norms.div_(limit).clamp_(min=1).unbind())

    def _update(self, gradient: Tensor, learning_rate: float) -> None:
        raise NotImplementedError

    def state_dict(self) -> dict[str, Any]:
        """The moments of all shards, so that any number of ranks can load them. Every rank must call this."""
        whole = self.weights.new_zeros(len(self.moments), *self.weights.shape)
        whole[:, self.exchange.own] = self.moments
        for moment in whole:
            self.exchange.share(moment)
        return {"steps": self.steps, "moments": whole.flatten(1)[:, : self.count].cpu().numpy()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        own = state["moments"][:, self.exchange.own * len(self.shard) :][:, : len(self.shard)]
        self.moments[:, : own.shape[1]] = torch.from_numpy(own)


class Adam(Optimizer):
    """Adam with epsilon where TensorFlow puts it, before the bias correction, so that old settings carry over."""

    BETAS = (0.9, 0.999)

    def __init__(
        self, parameters: Iterable[nn.Parameter], world: World, epsilon: float = 1e-8, one_copy: bool = False
    ) -> None:
        super().__init__(parameters, world, one_copy=one_copy)
        self.epsilon = epsilon
        self._steps = self.shard.new_zeros(())

    def _link(self) -> None:
        super()._link()
        self._mean, self._square = self.moments

    def _update(self, gradient: Tensor, learning_rate: float) -> None:
        beta1, beta2 = self.BETAS
        # This is the kernel of torch.optim.Adam, whose Python takes longer than it does on a small network.
        torch._fused_adam_(
            [self.shard],
            [gradient],
            exp_avgs=[self._mean],
            exp_avg_sqs=[self._square],
            max_exp_avg_sqs=[],
            state_steps=[self._steps.fill_(self.steps)],
            lr=learning_rate,
            beta1=beta1,
            beta2=beta2,
            eps=self.epsilon / math.sqrt(1 - beta2**self.steps),
            weight_decay=0.0,
            amsgrad=False,
            maximize=False,
        )


class RMSProp(Optimizer):
    """TensorFlow's RMSProp, which `torch.optim` lacks: the mean square starts at 1, and epsilon is under the root."""

    def __init__(
        self,
        parameters: Iterable[nn.Parameter],
        world: World,
        decay: float,
        epsilon: float,
        momentum: float = 0.0,
        centered: bool = False,
        one_copy: bool = False,
    ) -> None:
        super().__init__(parameters, world, moments=3 if centered else 2, one_copy=one_copy)
        self.decay = decay
        self.epsilon = epsilon
        self.momentum = momentum
        self._square.fill_(1)

    def _link(self) -> None:
        super()._link()
        self._velocity, self._square = self.moments[:2]
        self._mean = self.moments[2] if len(self.moments) > 2 else None

    def _update(self, gradient: Tensor, learning_rate: float) -> None:
        self._square.mul_(self.decay).addcmul_(gradient, gradient, value=1 - self.decay)
        variance = self._square + self.epsilon
        if self._mean is not None:
            self._mean.lerp_(gradient, 1 - self.decay)
            variance.addcmul_(self._mean, self._mean, value=-1)
        self._velocity.mul_(self.momentum).addcdiv_(gradient, variance.sqrt_(), value=learning_rate)
        self.shard.sub_(self._velocity)
