"""TRPO."""

from dataclasses import dataclass
from typing import Any

from baselines_compat.algorithms import trpo
from baselines_compat.algorithms.base import Metrics
from baselines_compat.legacy.policies.general import Policy
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.on_policy import OneEnvPerRank
from baselines_compat.legacy.stable_baselines.training import Folder, LearnCall
from baselines_compat.support.errors import UserError

_OLD_NAMES = {
    "optimgain": "objective",
    "meankl": "kl",
    "entloss": "entropy_bonus",
    "surrgain": "surrogate",
    "entropy": "entropy",
    "explained_variance_tdlam_before": "explained_variance",
}


@dataclass(eq=False, repr=False)
class TRPO(OneEnvPerRank):
    """Trust Region Policy Optimization (Schulman et al., 2015), with one env on each MPI rank.

    It fits its values to a batch of under 128 steps too.
    """

    _STATE_KEYS = "_was_gail"
    ALGORITHM = "TRPO"
    LEARNER = trpo.TRPO
    VALUE_BATCH = 128
    _was_gail = False

    policy: Policy
    env: AnyEnv | None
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
    tensorboard_log: Folder | None = None
    _init_setup_model: bool = True
    policy_kwargs: dict[str, Any] | None = None
    full_tensorboard_log: bool = False
    seed: int | None = None
    n_cpu_tf_sess: int | None = 1

    def _take_settings(self, stored: dict[str, Any]) -> None:
        super()._take_settings(stored)
        self._was_gail = self.ALGORITHM == "TRPO" and stored.get("expert_dataset") is not None

    def _prepare(self, call: LearnCall) -> None:
        if self._was_gail and vars(self).get("using_gail") is not False:
            raise UserError(
                "GAIL saved this model. To go on imitating, use GAIL.load. "
                "To learn from the env's rewards, pass using_gail=False to TRPO.load."
            )

    def _config(self, call: LearnCall) -> trpo.TRPOConfig:
        return trpo.TRPOConfig(
            **self._same_named("gamma max_kl cg_iters lam cg_damping vf_stepsize vf_iters"),
            n_steps=self.timesteps_per_batch,
            ent_coef=self.entcoeff,
            minibatch_size=min(self.VALUE_BATCH, self.timesteps_per_batch),
            bootstrap=False,
            standardize_over_ranks=False,
        )

    def _report(self, call: LearnCall, update: int, metrics: Metrics) -> None:
        self._log(call, {old: metrics[name] for old, name in _OLD_NAMES.items()})
