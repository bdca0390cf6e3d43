"""TRPO."""

from dataclasses import dataclass
from typing import Any

from baselines_compat.agents.on_policy import trpo
from baselines_compat.agents.on_policy.minibatches import shuffled
from baselines_compat.legacy.models.on_policy import OneEnvPerRank
from baselines_compat.legacy.models.training import Training


@dataclass(eq=False, repr=False)
class TRPO(OneEnvPerRank):
    ALGORITHM = "TRPO"

    policy: Any
    env: Any
    gamma: float = 0.99
    timesteps_per_batch: int = 1024
    max_kl: float = 0.01
    cg_iters: int = 10
    lam: float = 0.98
    entcoeff: float = 0.0
    cg_damping: float = 1e-2
    vf_stepsize: float = 3e-4
    vf_iters: int = 3
    verbose: int = 0
    tensorboard_log: Any = None
    _init_setup_model: bool = True
    policy_kwargs: Any = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = 1

    def _train(self, run: Training) -> None:
        self.learner = self.learner or trpo.TRPO(self.network, self, run.world)
        for _, rollout in self._rollouts_for(run, self.timesteps_per_batch):
            losses = self.learner.update(
                rollout, shuffled(rollout, self.runner.streams, self.vf_iters, trpo.VALUE_BATCH)
            )
            losses["explained_variance_tdlam_before"] = losses.pop("explained_variance")
            self._report(run, losses)
