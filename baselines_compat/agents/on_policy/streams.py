"""Random streams that belong to envs, so that it does not matter which rank holds one."""

from dataclasses import dataclass

import numpy as np

ACTIONS, MINIBATCHES = range(2)


@dataclass(frozen=True)
class Streams:
    """`envs` has the run-wide indices of this rank's envs. Streams are derived, so there is no state to save."""

    seed: int
    envs: range

    def per_env(self, purpose: int, update: int) -> list[np.random.Generator]:
        return [np.random.default_rng([purpose, update, env, self.seed]) for env in self.envs]
