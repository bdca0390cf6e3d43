"""ACKTR."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from baselines_compat.algorithms import acktr
from baselines_compat.algorithms.base import Metrics
from baselines_compat.legacy.policies.general import Policy
from baselines_compat.legacy.stable_baselines.a2c import OneStepPerRollout
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.training import Folder, LearnCall
from baselines_compat.networks.base import Network
from baselines_compat.parallel.world import Communicator
from baselines_compat.support.notices import say_once

# A thread that decomposed a large network's factors fell behind by a number of updates that depended on the machine.
_ASYNC_INTERVAL = 10


@dataclass(eq=False, repr=False)
class ACKTR(OneStepPerRollout):
    """Actor-Critic using Kronecker-Factored Trust Region (Wu et al., 2017).

    `async_eigen_decomp` starts no thread, so that a seed gives one run. A large network's Fisher matrix is decomposed
    at every tenth update instead.
    """

    ALGORITHM = "ACKTR"
    LEARNER = acktr.ACKTR
    READ_AT_SETUP = (*OneStepPerRollout.READ_AT_SETUP, "nprocs")

    policy: Policy
    env: AnyEnv | None
    gamma: float = 0.99
    nprocs: int | None = None
    n_steps: int = 20
    ent_coef: float = 0.01
    vf_coef: float = 0.25
    vf_fisher_coef: float = 1.0
    learning_rate: float = 0.25
    max_grad_norm: float | None = 0.5
    kfac_clip: float = 0.001
    lr_schedule: str = "linear"
    verbose: int = 0
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    async_eigen_decomp: bool = False
    kfac_update: int = 1
    gae_lambda: float | None = None
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = 1
    _: KW_ONLY
    comm: Communicator | None = None

    def _adopt(self, network: Network, spare: dict[str, np.ndarray]) -> None:
        super()._adopt(network, spare)
        # This is what earlier releases called the number of threads.
        if self.nprocs is not None:
            self.n_cpu_tf_sess = self.nprocs

    def _saved_names(self) -> list[str]:
        return [name for name in super()._saved_names() if name != "nprocs"]

    def _config(self, call: LearnCall) -> acktr.ACKTRConfig:
        return acktr.ACKTRConfig(
            **self._one_step_settings(call),
            **self._same_named("vf_fisher_coef kfac_clip"),
            kfac_update=self._interval(),
            standardize_continuous=True,
            channel_bias=False,
            lam=1.0 if self.gae_lambda is None else self.gae_lambda,
        )

    def _interval(self) -> int:
        if not self.async_eigen_decomp or self.network.is_small or self.kfac_update >= _ASYNC_INTERVAL:
            return self.kfac_update
        say_once(f"ACKTR decomposes its Fisher matrix every {_ASYNC_INTERVAL} updates, and not in a thread of its own.")
        return _ASYNC_INTERVAL

    def _report(self, call: LearnCall, update: int, metrics: Metrics) -> None:
        """The old policy loss included the entropy bonus."""
        policy_loss = metrics["policy_loss"] - self.ent_coef * metrics["policy_entropy"]
        super()._report(call, update, metrics | {"policy_loss": policy_loss})
