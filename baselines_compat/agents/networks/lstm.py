"""Memory across steps."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn


@dataclass
class Recall:
    """An LSTM's state for each env, which a forward pass moves on, and for each row whether an episode starts."""

    state: Tensor
    starts: Tensor


class Lstm(nn.Module):
    """Takes the rows of several steps, one step after another. The state is the cell, then the output."""

    def __init__(self, inputs: int, width: int, layer_norm: bool) -> None:
        super().__init__()
        self.width = width
        self.from_input = nn.Parameter(torch.empty(inputs, 4 * width))
        self.from_output = nn.Parameter(torch.empty(width, 4 * width))
        self.bias = nn.Parameter(torch.zeros(4 * width))
        self.input_norm, self.output_norm, self.cell_norm = (
            nn.LayerNorm(size) if layer_norm else nn.Identity() for size in (4 * width, 4 * width, width)
        )

    def reset_parameters(self) -> None:
        nn.init.orthogonal_(self.from_input)
        nn.init.orthogonal_(self.from_output)

    def forward(self, x: Tensor, recall: Recall) -> Tensor:
        envs, outputs = len(recall.state), []
        cell, output = recall.state.chunk(2, 1)
        driven = self.input_norm(x @ self.from_input) + self.bias
        for gates, kept in zip(driven.split(envs), (1 - recall.starts.float())[:, None].split(envs), strict=True):
            squashed, news = (gates + self.output_norm((output * kept) @ self.from_output)).split(3 * self.width, 1)
            admit, forget, emit = squashed.sigmoid().chunk(3, 1)
            cell = forget * cell * kept + admit * news.tanh()
            output = emit * self.cell_norm(cell).tanh()
            outputs.append(output)
        recall.state = torch.cat([cell, output], 1).detach()
        return torch.cat(outputs)
