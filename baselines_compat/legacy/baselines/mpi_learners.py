"""`pposgd_simple.learn` and `trpo_mpi.learn`, which train one model on an env in each rank."""

import dataclasses
import sys
from collections.abc import Callable
from typing import Any

from baselines_compat.algorithms.base import Metrics
from baselines_compat.algorithms.config.on_policy import PPOConfig, TRPOConfig
from baselines_compat.envs.spaces import Space
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Segment, Step
from baselines_compat.legacy.baselines import early_envs, logger, policy_classes
from baselines_compat.legacy.baselines.actor_critic import Model
from baselines_compat.legacy.baselines.arguments import settings_for
from baselines_compat.legacy.baselines.cmd_util import set_global_seeds
from baselines_compat.legacy.baselines.mpi_policies import NoSharingCnnPolicy, Policy, builds_graph, model_of
from baselines_compat.legacy.policies import overrides
from baselines_compat.legacy.stable_baselines import envs
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.on_policy import OneEnvPerRank
from baselines_compat.legacy.stable_baselines.ppo import PPO1
from baselines_compat.legacy.stable_baselines.rollout_hook import RolloutHook
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.legacy.stable_baselines.trpo import TRPO
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.stopping import Stop
from baselines_compat.training.trainer import Trainer

PolicyFunction = Callable[[str, Space, Space], Policy]
# It gets `locals` and `globals` before each iteration and after the last. What it returns is ignored.
Callback = Callable[[dict, dict], object] | None
_LIMITS = ("max_timesteps", "max_episodes", "max_iters", "max_seconds")


@dataclasses.dataclass(eq=False, repr=False, kw_only=True)
class Limited(OneEnvPerRank):
    """Trains up to the one limit that is set. A step counts once its episode has ended."""

    _STATE_KEYS = "_pi"
    TRACKS_OBSERVATIONS = True

    max_timesteps: float = 0
    max_episodes: float = 0
    max_iters: float = 0
    max_seconds: float = 0

    def take_network(self, other: PPO1) -> None:
        """Train the network of a policy's model, in place of a new one."""
        self.set_random_seed(None)
        envs.check_space("observation", other.observation_space, self.observation_space)
        envs.check_space("action", other.action_space, self.action_space)
        self._traced = other._traced
        self._adopt(other.network, {})

    def train(self, pi: object, callback: Callback) -> None:
        """`pi` is what the callback finds under that name."""
        if len(limits := [name for name in _LIMITS if getattr(self, name) > 0]) != 1:
            raise UserError(f"learn() needs exactly one limit, such as max_timesteps or max_iters, not {limits}.")
        self._pi = pi
        logger.get_dir()  # baselines logs to a folder even when none was asked for.
        self.learn(self.max_timesteps, callback)

    def _progress(self, call: LearnCall) -> Progress:
        return dataclasses.replace(super()._progress(call), total=sys.maxsize)

    def _hook(self, call: LearnCall, trainer: Trainer) -> Hook:
        return Iterations(self, call, trainer)


class Iterations(RolloutHook):
    """Counts episodes by the env's own rewards and ends, whatever a monitor says. It calls back, and stops."""

    _model: Limited

    def on_start(self) -> None:
        model = self._model
        self._call.locals |= {name: getattr(model, name) for name in _LIMITS}
        self._call.locals |= {"pi": model._pi, "env": model.env, "rewbuffer": [], "lenbuffer": []}
        self._begin_rollout()

    def _begin_rollout(self) -> None:
        self._begin_iteration(self._update)
        self._update += 1

    def _begin_iteration(self, iterations: int) -> None:
        call, model = self._call, self._model
        call.locals |= {"iters_so_far": iterations, "timesteps_so_far": model.num_timesteps}
        call.callback.on_step()
        counts = (model.num_timesteps, call.locals["episodes_so_far"], iterations, call.seconds)
        if call.world.any(any(0 < getattr(model, name) <= count for name, count in zip(_LIMITS, counts, strict=True))):
            raise Stop

    def on_step(self, step: Step) -> None:
        pass

    def on_segment(self, segment: Segment) -> None:
        self._call.locals["ep_infos"] = [
            row for rank in self._call.world.allgather(self._count_episodes(segment)) for row in rank
        ]

    def on_iteration(self, report: Report) -> None:
        names, recent = self._call.locals, self._call.recent
        ended = names["ep_infos"]
        recent.extend(ended)
        names |= {"rews": [row["r"] for row in ended], "lens": [int(row["l"]) for row in ended]}
        names |= {"rewbuffer": [row["r"] for row in recent], "lenbuffer": [int(row["l"]) for row in recent]}
        names["episodes_so_far"] += len(ended)
        self._model.num_timesteps += sum(names["lens"])
        super().on_iteration(report)


@dataclasses.dataclass(eq=False, repr=False)
class OpenAIPPO1(Limited, PPO1):
    anneal_clip: bool = dataclasses.field(default=False, kw_only=True)

    def _config(self, call: LearnCall) -> PPOConfig:
        if self.schedule != "constant" and not (self.schedule == "linear" and self.max_timesteps):
            raise UserError(f"schedule is 'constant' or, with max_timesteps, 'linear'. It cannot be {self.schedule!r}.")
        config = super()._config(call)
        return dataclasses.replace(
            config,
            cliprange=config.cliprange if self.anneal_clip else self.clip_param,
            clip_actions=False,
            track_observations=True,
            measure_afterwards=True,
        )

    def _scheduled(self, first_value: float, remaining: float) -> float:
        return first_value * (1 - self.num_timesteps / self.max_timesteps if self.schedule == "linear" else 1)


@dataclasses.dataclass(eq=False, repr=False)
class OpenAITRPO(Limited, TRPO):
    VALUE_BATCH = 64

    def _config(self, call: LearnCall) -> TRPOConfig:
        if fit_mean_return := isinstance(self._pi, NoSharingCnnPolicy):
            say_once(
                "As in baselines, nosharing_cnn_policy's values are fitted to the mean return of a minibatch. "
                "To fit each to its own return, use trpo_mpi.learn(network='cnn_small')."
            )
        return dataclasses.replace(
            super()._config(call),
            clip_actions=False,
            track_observations=self.TRACKS_OBSERVATIONS,
            fit_mean_return=fit_mean_return,
        )

    def _log(self, call: LearnCall, metrics: Metrics) -> None:
        metrics["ev_tdlam_before"] = metrics.pop("explained_variance_tdlam_before")
        super()._log(call, metrics)


class _FinalTRPO(OpenAITRPO):
    TRACKS_OBSERVATIONS = False  # That release never updated the statistics behind `normalize_observations`.


def train_policy(
    cls: Callable[..., Limited], env: AnyEnv, policy_fn: PolicyFunction | None, callback: Callback, **settings: Any
) -> Policy:
    """Train what `policy_fn` makes, with a model of this class."""
    if policy_fn is None:
        raise UserError("learn() needs a policy_fn(name, ob_space, ac_space).")
    env = envs.as_single(env, "learn()")
    pi = policy_fn("pi", env.observation_space, env.action_space)
    if builds_graph(pi):
        policy_fn("oldpi", env.observation_space, env.action_space)  # A script's checkpoints have its variables too.
    elif overrides.replaced(type(pi), ["act"]) or "act" in vars(pi):
        raise UserError(f"{type(pi).__name__}.act would never be called here. Move its work into a wrapper of the env.")
    untrained = model_of(pi, env.observation_space, env.action_space)
    model = cls(untrained.policy, env, verbose=1, _init_setup_model=False, **settings)
    model.take_network(untrained)
    model.train(pi, callback)
    return pi


def learn_ppo1(
    env: AnyEnv, policy_fn: PolicyFunction | None = None, *, timesteps_per_actorbatch: int | None = None,
    clip_param: float, entcoeff: float, optim_epochs: int, optim_stepsize: float, optim_batchsize: int | None,
    gamma: float, lam: float, max_timesteps: float = 0, max_episodes: float = 0, max_iters: float = 0,
    max_seconds: float = 0, callback: Callback = None, adam_epsilon: float = 1e-5, schedule: str = "constant",
    policy_func: PolicyFunction | None = None, timesteps_per_batch: int | None = None, anneal_clip: bool | None = None,
) -> Policy:  # fmt: skip
    """Train by PPO, with one env on each rank.

    `policy_func` and `timesteps_per_batch` are earlier names. `anneal_clip` chooses between releases.
    """
    timesteps_per_actorbatch = timesteps_per_actorbatch or timesteps_per_batch
    if anneal_clip is None:
        anneal_clip = bool(policy_func or timesteps_per_batch)
        if schedule == "linear" and not anneal_clip:
            say_once(
                "schedule='linear' lowers only the step size, as in baselines' final release. "
                "To lower clip_param too, as those of 2017 and 2018 did, pass anneal_clip=True."
            )
    settings = settings_for(OpenAIPPO1, locals())
    if timesteps_per_batch:  # This keyword went together with the skip in `wrap_deepmind`.
        env = early_envs.with_skip(env, is_of_2017=True)
    return train_policy(OpenAIPPO1, env, policy_fn or policy_func, callback, **settings)


def _learn_trpo_early(
    env: AnyEnv, policy_fn: PolicyFunction | None = None, *, timesteps_per_batch: int, max_kl: float, cg_iters: int,
    gamma: float, lam: float, entcoeff: float = 0.0, cg_damping: float = 1e-2, vf_stepsize: float = 3e-4,
    vf_iters: int = 3, max_timesteps: float = 0, max_episodes: float = 0, max_iters: float = 0,
    callback: Callback = None, policy_func: PolicyFunction | None = None,
) -> Policy:  # fmt: skip
    settings = settings_for(OpenAITRPO, locals())
    env = early_envs.with_skip(env, is_of_2017=False)
    return train_policy(OpenAITRPO, env, policy_fn or policy_func, callback, **settings)


def _learn_trpo_final(
    *, network: Any, env: AnyEnv, total_timesteps: float, timesteps_per_batch: int = 1024, max_kl: float = 0.001,
    cg_iters: int = 10, gamma: float = 0.99, lam: float = 1.0, seed: int | None = None, ent_coef: float = 0.0,
    cg_damping: float = 1e-2, vf_stepsize: float = 3e-4, vf_iters: int = 3, max_episodes: float = 0,
    max_iters: float = 0, callback: Callback = None, load_path: str | None = None, **network_kwargs: Any,
) -> Model:  # fmt: skip
    settings = settings_for(OpenAITRPO, locals())
    set_global_seeds(seed)
    network_kwargs.setdefault("value_network", "copy")
    policy = policy_classes.actor_critic(network, network_kwargs)
    trained = _FinalTRPO(policy, env, entcoeff=ent_coef, max_timesteps=total_timesteps, verbose=1, **settings)
    model = Model(trained, "pi")
    if load_path is not None:
        model.load(load_path)
    if total_timesteps or max_episodes or max_iters:
        trained.train(model, callback)
    return model


def learn_trpo(*args: Any, **kwargs: Any) -> Any:
    """Train by TRPO, with one env on each rank.

    The final release takes `network=`, and returns a model. Earlier ones train what a `policy_fn` makes.

    As in baselines, the final signature never updates the statistics of `normalize_observations`, and
    `nosharing_cnn_policy` fits its values to a minibatch's mean return. The policy and the value function each train
    the variables that they depend on, whatever their scopes.
    """
    return _learn_trpo_final(*args, **kwargs) if "network" in kwargs else _learn_trpo_early(*args, **kwargs)
