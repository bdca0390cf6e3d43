"""The settings of the algorithms that learn from replay, and the launchers' defaults for them."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from baselines_compat.algorithms.config import Config, Schedule, flag
from baselines_compat.experience.hindsight import STRATEGIES
from baselines_compat.experience.noise import ActionNoise, AdaptiveParamNoiseSpec
from baselines_compat.support.errors import UserError


@dataclass(frozen=True, kw_only=True)
class OffPolicyConfig(Config):
    """Steps and transitions are counted over all envs and ranks."""

    buffer_size: int = flag(1_000_000, "transitions in the replay buffer, over all envs", low=1, high=10**12)
    batch_size: int = flag(256, "transitions in a batch, over all envs", low=1, split_over_envs=True)
    learning_starts: int = flag(1000, "steps before the first gradient step", high=10**13)
    train_freq: int = flag(1, "steps of all envs between rounds of gradient steps", low=1, high=10**9)
    gradient_steps: int = flag(1, "gradient steps in a round", low=1)
    hidden_size: int = flag(64, "units in each of the two hidden layers; 0 for no such layers", high=2**14)
    layer_norm: bool = flag(False, "normalise the hidden layers", needs="hidden_size")
    her: bool = flag(False, "also remember each episode with goals that it did reach")
    n_sampled_goal: int = flag(4, "such copies of each transition", high=1000, needs="her")
    goal_selection_strategy: str = flag(
        "future",
        "where their goals come from: later in the episode, its end, anywhere in it, or anywhere in the buffer",
        choices=(*STRATEGIES,),
        needs="her",
    )

    def check(self) -> None:
        if self.buffer_size < self.batch_size:
            raise UserError(f"--buffer-size {self.buffer_size} cannot hold a batch of --batch-size {self.batch_size}.")


@dataclass(frozen=True, kw_only=True)
class DQNConfig(OffPolicyConfig):
    optimizer: str = flag("adam", "Adam, or the Nature paper's centred RMSProp", choices=("adam", "rmsprop"))
    learning_rate: float = flag(5e-4, "the optimiser's step size")
    target_network_update_freq: int = flag(500, "steps between copies to the target network", low=1, high=10**9)
    double_q: bool = flag(True, "let the online network choose the action that the target network values")
    dueling: bool = flag(True, "learn the state's value apart from the actions' advantages")
    exploration_initial_eps: float = flag(1.0, "the share of random actions at the start", high=1)
    exploration_final_eps: float = flag(0.02, "the share of random actions in the end", high=1)
    exploration_fraction: float = flag(0.1, "the part of the run over which that share falls", high=1)
    param_noise: bool = flag(False, "explore by noise on the weights, tuned to be as strong as those random actions")
    prioritized_replay: bool = flag(False, "sample transitions by their TD error")
    prioritized_replay_alpha: float = flag(0.6, "the exponent of a priority", high=10, needs="prioritized_replay")
    prioritized_replay_beta0: float = flag(
        0.4, "the first exponent of an importance weight, which rises to 1", high=1, needs="prioritized_replay"
    )
    prioritized_replay_eps: float = flag(1e-6, "the least priority", low=1e-30, needs="prioritized_replay")
    # Functions of the timestep, which take the place of the straight lines above.
    epsilon_schedule: Callable[[int], float] | None = None
    beta_schedule: Callable[[int], float] | None = None


NATURE = DQNConfig(
    batch_size=32,
    learning_starts=50_000,
    train_freq=4,
    hidden_size=0,
    optimizer="rmsprop",
    learning_rate=2.5e-4,
    target_network_update_freq=10_000,
    double_q=False,
    dueling=False,
    exploration_final_eps=0.1,
    one_copy=True,
)


DQN_DEFAULTS = {
    "small": DQNConfig(buffer_size=100_000, batch_size=64, train_freq=4),
    "atari": NATURE,
}


@dataclass(frozen=True, kw_only=True)
class ContinuousConfig(OffPolicyConfig):
    tau: float = flag(0.005, "the share of the way that a target network moves at each update", high=1)
    noise_std: float = flag(0.0, "the standard deviation of noise on actions that run from -1 to 1")
    ou_noise: bool = flag(False, "make that noise an Ornstein-Uhlenbeck process", needs="noise_std")
    random_exploration: float = flag(0.0, "the share of random actions once learning has started", high=1)
    noise_std_final: float | None = None  # If given, `noise_std` moves to this in as many steps as the run has.
    ou_dt: float = 1.0  # The time step of that process, which is 1 in DDPG's paper.
    action_noise: ActionNoise | None = None  # A script's own noise, which takes the place of `noise_std`.
    random_action: Callable[[], np.ndarray] | None = None  # A script's own way to draw one of the env's actions.
    # stable-baselines did not count gradient steps from one round to the next, for what happens every few of them.
    old_cadence: bool = False


@dataclass(frozen=True, kw_only=True)
class SACConfig(ContinuousConfig):
    learning_rate: Schedule = flag(3e-4, "Adam's step size, for all networks")
    ent_coef: float | Literal["auto"] = flag("auto", "the temperature, which auto learns")
    target_entropy: float | Literal["auto"] = flag(
        "auto", "the entropy that a learnt temperature aims at; auto is minus the action's size", low=-1e6
    )
    target_update_interval: int = flag(1, "gradient steps between moves of the target network", low=1)
    # stable-baselines set every value against every sample's entropy bonus, which comes to the batch's mean bonus.
    average_entropy_bonus: bool = False

    def check(self) -> None:
        super().check()
        if self.ent_coef != "auto" and self.target_entropy != "auto":
            raise UserError("--target-entropy does nothing unless --ent-coef is auto.")


SAC_DEFAULTS = {
    "small": SACConfig(batch_size=128, learning_rate=1e-3, gamma=0.98),
    "mujoco": SACConfig(hidden_size=256, learning_starts=10_000),
    "robotics": SACConfig(hidden_size=256, learning_rate=1e-3, gamma=0.95, train_freq=4),
}


@dataclass(frozen=True, kw_only=True)
class TD3Config(ContinuousConfig):
    learning_rate: Schedule = flag(3e-4, "Adam's step size, for all networks")
    policy_delay: int = flag(2, "the critics' gradient steps for each of the actor's", low=1)
    target_policy_noise: float = flag(0.2, "the standard deviation of noise on the target actor's actions")
    target_noise_clip: float = flag(0.5, "the limit of that noise")


TD3_DEFAULTS = {
    "small": TD3Config(batch_size=128, learning_rate=1e-3, gamma=0.98, noise_std=0.1, learning_starts=5000),
    "mujoco": TD3Config(hidden_size=256, learning_starts=25_000, noise_std=0.1),
    "robotics": TD3Config(hidden_size=256, learning_rate=1e-3, gamma=0.95, noise_std=0.2, random_exploration=0.3),
}


UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True, kw_only=True)
class DDPGConfig(ContinuousConfig):
    actor_lr: float = flag(1e-4, "Adam's step size for the actor")
    critic_lr: float = flag(1e-3, "Adam's step size for the critic")
    critic_l2_reg: float = flag(0.0, "weight of the penalty on the critic's hidden weights")
    popart: bool = flag(False, "learn values in units of the returns' running standard deviation")
    param_noise_std: float = flag(0.0, "explore by noise on the actor's weights that moves actions this far")
    param_noise_adaption_interval: int = flag(
        50, "gradient steps between tunings of that noise", low=1, needs="param_noise_std"
    )
    param_noise: AdaptiveParamNoiseSpec | None = None  # A script's own, which takes the place of `param_noise_std`.
    normalize_returns: bool = False  # Values are in those units, even if nothing updates the statistics.
    return_range: tuple[float, float] = UNBOUNDED
    clip_norm: float | None = None  # The largest norm of each tensor's gradient on each rank.
    penalize_norms: bool = True  # Whether `critic_l2_reg` also weighs on the gains of layer norms.
    penalize_head: bool = False  # Whether it also weighs on the last layer.
    # OpenAI's HER differs in these.
    n_steps: int = 1  # The steps of each env in an iteration.
    action_l2: float = 0.0  # The weight of a penalty on the size of the actor's actions.
    target_range: tuple[float, float] = UNBOUNDED  # Unlike `return_range`, it does not bound what the actor climbs.
    moves_targets_once: bool = False  # In each round, and not after each of its gradient steps.
    sums_gradients: bool = False  # Over the ranks, in place of their mean.


DDPG_DEFAULTS = {
    "small": DDPGConfig(batch_size=128, actor_lr=1e-3, gamma=0.98, noise_std=0.1, layer_norm=True),
    "mujoco": DDPGConfig(hidden_size=256, learning_starts=10_000, noise_std=0.1, layer_norm=True),
    "robotics": DDPGConfig(hidden_size=256, actor_lr=1e-3, gamma=0.95, noise_std=0.2, random_exploration=0.3),
}
