"""Memory across steps."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from baselines_compat.networks.layers import Initialized


@dataclass
class LstmState:
    """What an LSTM needs beside its input. A forward pass moves `state` on."""

    state: Tensor  # For each env, the cell and then the hidden state.
    starts: Tensor  # For each row of the input, 1 where an episode starts.


class Lstm(Initialized):
    """Takes the rows of several steps, one step after another.

    Unlike `nn.LSTM`, it can forget in the middle of a sequence, where an episode starts, and it has layer norm.
    """

    def __init__(self, inputs: int, width: int, layer_norm: bool) -> None:
        super().__init__()
        self.width = width
        self.from_input = nn.Parameter(torch.empty(inputs, 4 * width))
        self.from_output = nn.Parameter(torch.empty(width, 4 * width))
        self.bias = nn.Parameter(torch.zeros(4 * width))
        norm = nn.LayerNorm if layer_norm else nn.Identity
        self.input_norm = norm(4 * width)
        self.output_norm = norm(4 * width)
        self.cell_norm = norm(width)

    def initialize_weights(self) -> None:
        nn.init.orthogonal_(self.from_input)
        nn.init.orthogonal_(self.from_output)

    def forward(self, x: Tensor, lstm_state: LstmState) -> Tensor:
        envs = lstm_state.state.shape[0]  # An export would take `len` for a constant.
        cell, hidden = lstm_state.state.chunk(2, 1)
        inputs = self.input_norm(x @ self.from_input) + self.bias
        masks = (1 - lstm_state.starts.float())[:, None]
        outputs = []
        for step_input, mask in zip(inputs.unflatten(0, (-1, envs)), masks.unflatten(0, (-1, envs)), strict=True):
            recurrent = self.output_norm((hidden * mask) @ self.from_output)
            gates, candidate = (step_input + recurrent).split(3 * self.width, 1)
            input_gate, forget_gate, output_gate = gates.sigmoid().chunk(3, 1)
            cell = forget_gate * cell * mask + input_gate * candidate.tanh()
            hidden = output_gate * self.cell_norm(cell).tanh()
            outputs.append(hidden)
        lstm_state.state = torch.cat([cell, hidden], 1).detach()
        return torch.cat(outputs)
