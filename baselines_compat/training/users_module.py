"""What a user's torch module needs, so that a launcher's run repeats and resumes exactly."""

import numpy as np
import torch

from baselines_compat.networks.extractors import Custom
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.trainer import Trainer


class SteadyUsersModule(Hook):
    """Seeds torch's stream, as for dropout, by the step. Buffers, as of batch norm, are those of rank 0."""

    def __init__(self, trainer: Trainer, seed: int) -> None:
        self._trainer = trainer
        self._seed = seed
        self._world = trainer.algorithm.world
        self._modules = [module for module in trainer.algorithm.network.modules() if isinstance(module, Custom)]

    def on_start(self) -> None:
        entropy = [self._seed, self._world.rank, self._trainer.progress.steps]
        torch.manual_seed(int(np.random.SeedSequence(entropy).generate_state(1)[0]))

    def on_iteration(self, report: Report) -> None:
        self.on_start()
        if self._world.size > 1 and (buffers := [part for module in self._modules for part in module.buffers()]):
            for buffer, first in zip(buffers, self._world.broadcast([part.cpu() for part in buffers]), strict=True):
                buffer.copy_(first)
