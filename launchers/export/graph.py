"""A model's best actions as one graph of torch's operations, for `torch.export.load` or as ONNX."""

import contextlib
import io
import logging
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from baselines_compat.envs.spaces import kind_of
from baselines_compat.networks.continuous import ContinuousNetwork
from baselines_compat.networks.lstm import LstmState
from baselines_compat.networks.q_network import QNetwork
from baselines_compat.support.errors import UserError
from launchers.export.portable import Scale
from launchers.export.source import Source


def _torch_type(dtype: np.dtype) -> torch.dtype:
    return torch.from_numpy(np.zeros(0, dtype)).dtype


class Policy(nn.Module):
    """What `Network.act` does without a stream, in torch alone. With an LSTM, it also takes and returns the state."""

    low: Tensor
    high: Tensor

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.network: Any = source.network.requires_grad_(False)
        self.scale = nn.Sequential(*(Scale(*scaling) for scaling in source.scalings))
        self._truncates = source.truncates
        actions: Any = self.network.action_space
        self._is_box = kind_of(actions) == "Box"
        if self._is_box:
            self.register_buffer("low", torch.tensor(actions.low, dtype=torch.float32))
            self.register_buffer("high", torch.tensor(actions.high, dtype=torch.float32))

    def _inputs(self, observations: Tensor) -> Tensor:
        x, dtype = self.scale(observations), self.network.observation_space.dtype
        if self._truncates:
            x = x.long().to(_torch_type(dtype))
        return x if dtype == np.uint8 else x.float()

    def _actions(self, inputs: Tensor, memory: LstmState | None) -> Tensor:
        network, shape = self.network, self.network.action_space.shape
        if isinstance(network, QNetwork):
            return network.online.best(network.encoder(inputs))
        if isinstance(network, ContinuousNetwork):
            unit_actions = network.actor(network.encoder(inputs)).reshape(-1, *shape)
            return self.low + (unit_actions + 1) * ((self.high - self.low) / 2)
        actions = network.draw(network.outputs(inputs, memory), None).reshape(-1, *shape)
        return actions.clamp(self.low, self.high) if self._is_box else actions

    def forward(self, observations: Tensor, state: Tensor | None = None) -> Any:
        if state is None:
            return self._actions(self._inputs(observations), None)
        memory = LstmState(state, state.new_zeros(state.shape[0]))
        return self._actions(self._inputs(observations), memory), memory.state


def _example(source: Source, rows: int) -> tuple[Tensor, ...]:
    space = source.network.observation_space
    is_discrete = kind_of(space) in ("Discrete", "MultiDiscrete")
    dtype = torch.int64 if is_discrete else torch.uint8 if space.dtype == np.uint8 else torch.float32
    observations, memory = torch.zeros(rows, *space.shape, dtype=dtype), source.network.initial_lstm_state(rows)
    return (observations,) if memory is None else (observations, memory.state)


@contextlib.contextmanager
def _exporting(target: str) -> Iterator[None]:
    """torch warns of its own internals, and fails in many ways on a network that it cannot record."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except Exception as error:
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise UserError(f"--to {target} cannot hold this network ({type(error).__name__}: {cause})") from None
    finally:
        logging.disable(logging.NOTSET)


def _program(source: Source) -> torch.export.ExportedProgram:
    example = _example(source, 1 if source.takes_one_row else 2)  # torch takes a size of 1 for a constant.
    sizes = None if source.takes_one_row else [{0: torch.export.Dim("batch")}] * len(example)
    policy = Policy(source).eval()
    policy(*example)  # A translated graph works out its constants at its first call.
    return torch.export.export(policy, example, dynamic_shapes=sizes, strict=False)


def torch_file(source: Source) -> bytes:
    content = io.BytesIO()
    with _exporting("torch"):
        torch.export.save(_program(source), content)
    return content.getvalue()


def onnx_file(source: Source) -> bytes:
    outputs = ["actions", "next_state"] if source.network.architecture.lstm else ["actions"]
    with _exporting("onnx"):
        converted: Any = torch.onnx.export(_program(source), (), output_names=outputs, dynamo=True, verbose=False)
        return converted.model_proto.SerializeToString()
