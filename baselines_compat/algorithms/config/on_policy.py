"""The settings of the algorithms that learn from rollouts, and the launchers' defaults for them."""

from collections.abc import Mapping
from dataclasses import dataclass

from baselines_compat.algorithms.config import Config, Schedule, flag, value_at
from baselines_compat.algorithms.minibatches import check_equal_shares
from baselines_compat.experience.progress import Progress
from baselines_compat.support.errors import UserError


@dataclass(frozen=True, kw_only=True)
class OnPolicyConfig(Config):
    n_steps: int = flag(256, "steps of each env in a rollout", low=1)
    lam: float = flag(0.95, "lambda of the advantage estimate", high=1)
    ent_coef: float = flag(0.0, "weight of the entropy bonus")
    clip_actions: bool = True  # Whether the env's actions are kept within its bounds.
    minibatch_size: int | None = None  # If given, minibatches of this size ignore which env a sample is from.
    track_observations: bool = False  # Whether a rollout joins the network's statistics before it is learnt from.


@dataclass(frozen=True, kw_only=True)
class PPOConfig(OnPolicyConfig):
    noptepochs: int = flag(10, "passes over each rollout", low=1, high=1000)
    nminibatches: int = flag(32, "minibatches in a pass", low=1)
    learning_rate: Schedule = flag(3e-4, "Adam's step size")
    cliprange: Schedule = flag(0.2, "how far the policy's ratio and the value may move")
    anneal: bool = flag(True, "lower the learning rate and the clip range to 0 over the run")
    vf_coef: float = flag(0.5, "weight of the value loss")
    clip_value: bool = flag(True, "clip the value loss")
    max_grad_norm: float | None = flag(0.5, "the largest norm of a gradient", low=1e-9)
    adam_epsilon: float = flag(1e-5, "Adam's epsilon", low=1e-30)
    cliprange_vf: Schedule | None = None  # A clip range of the value's own. One below 0 turns the clipping off.
    standardize_per_minibatch: bool = True  # Otherwise advantages are standardised over the whole rollout.
    standardize_over_ranks: bool = True
    measure_afterwards: bool = False  # Whether the metrics are those of the final weights, on the whole rollout.

    def check(self) -> None:
        check_equal_shares(self.n_steps, self.nminibatches)


PPO_DEFAULTS = {
    "small": PPOConfig(),
    "atari": PPOConfig(
        n_steps=128, noptepochs=4, nminibatches=4, learning_rate=2.5e-4, cliprange=0.1, ent_coef=0.01, one_copy=True
    ),
    # Episodes are short, and rewards sparse.
    "robotics": PPOConfig(gamma=0.9, lam=0.9, learning_rate=1e-3, nminibatches=8),
}


@dataclass(frozen=True, kw_only=True)
class OneStepConfig(OnPolicyConfig):
    """What ACKTR shares with A2C, from which it differs in its optimiser."""

    learning_rate: Schedule = flag(7e-4, "RMSProp's step size")
    anneal: bool = flag(True, "lower the learning rate to 0 over the run")
    vf_coef: float = flag(0.25, "weight of the value loss")

    def learning_rate_at(self, progress: Progress) -> float:
        scale = progress.remaining if self.anneal else 1.0
        return scale * value_at(self.learning_rate, progress.remaining)


@dataclass(frozen=True, kw_only=True)
class A2CConfig(OneStepConfig):
    max_grad_norm: float | None = flag(0.5, "the largest norm of a gradient", low=1e-9)
    alpha: float = flag(0.99, "RMSProp's decay", high=1)
    momentum: float = flag(0.0, "RMSProp's momentum", high=1)
    epsilon: float = flag(1e-5, "RMSProp's epsilon", low=1e-30)


A2C_DEFAULTS = {
    "small": A2CConfig(n_steps=5, lam=1.0),
    "atari": A2CConfig(n_steps=5, lam=1.0, ent_coef=0.01, one_copy=True),
}


@dataclass(frozen=True, kw_only=True)
class ACKTRConfig(OneStepConfig):
    learning_rate: Schedule = flag(0.25, "the largest step size along the natural gradient")
    standardize: bool = flag(False, "bring each rollout's advantages to mean 0 and standard deviation 1")
    vf_fisher_coef: float = flag(1.0, "weight of the value function in the Fisher matrix")
    kfac_clip: float = flag(1e-3, "the size of the trust region, as twice a KL divergence", low=1e-12)
    kfac_update: int = flag(1, "updates from one decomposition of the Fisher matrix to the next", low=1)
    damping: float = flag(0.01, "what is added to the Fisher matrix's diagonal", low=1e-12)
    momentum: float = flag(0.9, "the steps' momentum", high=0.9999)
    stats_decay: float = flag(0.99, "the decay of the Fisher matrix's running mean", high=1)
    cold_iter: int = flag(10, "updates by plain SGD, which gather the first Fisher matrix", low=1)
    max_grad_norm: float | None = flag(0.5, "the largest norm of a gradient in those updates", low=1e-9)
    standardize_continuous: bool = False  # Whether `standardize` is on for a Box of actions in any case.
    channel_bias: bool = True  # Whether a convolution's bias follows the natural gradient, or the plain one.


ACKTR_DEFAULTS = {
    "small": ACKTRConfig(n_steps=20, lam=1.0, ent_coef=0.01),
    "atari": ACKTRConfig(n_steps=20, lam=1.0, ent_coef=0.01, vf_coef=0.5, kfac_update=10),
    "mujoco": ACKTRConfig(n_steps=128, lam=0.95, vf_coef=0.5, standardize=True),
    "robotics": ACKTRConfig(n_steps=128, gamma=0.9, lam=0.9, vf_coef=0.5, standardize=True),
}


@dataclass(frozen=True, kw_only=True)
class ACERConfig(OnPolicyConfig):
    """Steps and transitions are counted over all envs and ranks."""

    n_steps: int = flag(20, "steps of each env in a segment", low=1)
    lam: float = flag(1.0, "lambda of Retrace", high=1)
    ent_coef: float = flag(0.01, "weight of the entropy bonus")
    q_coef: float = flag(0.5, "weight of the loss of Q")
    learning_rate: Schedule = flag(7e-4, "RMSProp's step size")
    anneal: bool = flag(True, "lower the learning rate to 0 over the run")
    max_grad_norm: float | None = flag(10.0, "the largest norm of a gradient", low=1e-9)
    rprop_alpha: float = flag(0.99, "RMSProp's decay", high=1)
    rprop_epsilon: float = flag(1e-5, "RMSProp's epsilon", low=1e-30)
    replay_ratio: float = flag(4.0, "the mean number of replayed batches after each new one; 0 for no replay", high=1e3)
    buffer_size: int = flag(
        40_000, "transitions in the replay buffer, over all envs", low=1, high=10**12, needs="replay_ratio"
    )
    replay_start: int = flag(
        8000, "transitions in the buffer before any is replayed", high=10**12, needs="replay_ratio"
    )
    correction_term: float = flag(10.0, "where importance weights are truncated")
    trust_region: bool = flag(True, "keep the policy close to its own average")
    alpha: float = flag(0.99, "the decay of the average policy", high=1, needs="trust_region")
    delta: float = flag(1.0, "the size of the trust region", needs="trust_region")
    # The entropy is summed over all of a batch's observations, and has no part in a step within the trust region.
    sums_entropy: bool = False

    def check(self) -> None:
        if self.replay_ratio and self.buffer_size < self.replay_start:
            raise UserError(f"--buffer-size {self.buffer_size} can never hold --replay-start {self.replay_start}.")

    def capacity(self, envs: int) -> int:
        """The transitions that each of so many envs keeps."""
        if self.replay_ratio and self.buffer_size < envs * self.n_steps:
            batch = f"--n-steps {self.n_steps} for each of {envs} envs"
            raise UserError(f"--buffer-size {self.buffer_size} cannot hold a batch of {batch}.")
        return self.buffer_size // envs if self.replay_ratio else 0


ACER_DEFAULTS = {
    "small": ACERConfig(),
    "atari": ACERConfig(buffer_size=400_000, replay_start=80_000, anneal=False, one_copy=True),
}


@dataclass(frozen=True, kw_only=True)
class TRPOConfig(OnPolicyConfig):
    max_kl: float = flag(0.01, "the size of the trust region, as a mean KL divergence", low=1e-12)
    cg_iters: int = flag(10, "iterations of conjugate gradient", low=1)
    cg_damping: float = flag(0.1, "what is added to the Fisher matrix's diagonal")
    vf_stepsize: float = flag(1e-3, "Adam's step size for the value function")
    vf_iters: int = flag(5, "passes of the value function over each rollout", low=1, high=1000)
    nminibatches: int = flag(16, "minibatches in such a pass", low=1)
    standardize_over_ranks: bool = True
    fit_mean_return: bool = False  # Whether each value is fitted to its minibatch's mean return, and not to its own.
    track_value_batches: bool = False  # Whether the values' minibatches join the network's statistics once more.

    def check(self) -> None:
        check_equal_shares(self.n_steps, self.nminibatches)


TRPO_DEFAULTS: Mapping[str, TRPOConfig] = {
    "small": TRPOConfig(lam=0.98),
    "atari": TRPOConfig(
        n_steps=64, gamma=0.98, lam=1.0, max_kl=1e-3, cg_damping=1e-3, vf_stepsize=1e-4, vf_iters=3, nminibatches=8
    ),
    "robotics": TRPOConfig(gamma=0.9, lam=0.9),
}


@dataclass(frozen=True, kw_only=True)
class GAILConfig(TRPOConfig):
    expert_path: str = flag("", "the expert's steps, in an .npz file as generate_expert_traj writes it")
    traj_limitation: int = flag(0, "use only the expert's first so many episodes; 0: all")
    hidden_size_adversary: int = flag(100, "units in each of the discriminator's two layers", low=1, high=10_000)
    adversary_entcoeff: float = flag(1e-3, "weight of the discriminator's entropy bonus")
    g_step: int = flag(3, "rollouts and steps of the policy for each pass of the discriminator", low=1)
    d_step: int = flag(1, "minibatches in such a pass, which is over the last of those rollouts", low=1)
    d_stepsize: float = flag(3e-4, "Adam's step size for the discriminator")

    def check(self) -> None:
        super().check()
        if not self.expert_path:
            raise UserError("--algo gail learns from an expert's steps. Name their file with --expert-path.")
        if self.d_step > self.n_steps:
            raise UserError(f"--d-step {self.d_step} is more than --n-steps {self.n_steps}, so minibatches are empty.")


GAIL_DEFAULTS = {domain: GAILConfig(**vars(config)) for domain, config in TRPO_DEFAULTS.items()}
