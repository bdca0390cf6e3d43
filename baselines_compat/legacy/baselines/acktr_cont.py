"""`acktr_cont.learn`, with its policy, its value function and its filter of observations."""

import functools
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor

from baselines_compat.algorithms.acktr_episodes import (
    EpisodicACKTR,
    EpisodicACKTRConfig,
    EpisodicNetwork,
    critic_inputs,
)
from baselines_compat.envs import Env, Wrapper
from baselines_compat.envs.core import TRUNCATED, Step
from baselines_compat.envs.spaces import Box
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.progress import Progress
from baselines_compat.legacy.baselines import logger
from baselines_compat.legacy.policies import overrides
from baselines_compat.legacy.stable_baselines import envs
from baselines_compat.legacy.stable_baselines.base import BaseRLModel
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.logs.logger import logkvs
from baselines_compat.networks.distributions import Gaussian
from baselines_compat.networks.layers import Head, Mlp, unit_rows
from baselines_compat.support.errors import UserError
from baselines_compat.support.running_stats import RunningMeanStd
from baselines_compat.training.hooks import Hook, Report
from baselines_compat.training.stopping import Stop
from baselines_compat.training.trainer import Trainer

_floats = functools.partial(torch.tensor, dtype=torch.float32)


def _mlp(inputs: int, activation: str, head: Head) -> Mlp:
    """Its first weights follow numpy's global seed."""
    mlp = Mlp(inputs, (64, 64), unit_rows(1), activation, head=head)
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(np.random.randint(2**31))
        mlp.initialize_weights()
    return mlp


class GaussianMlpPolicy:
    """It sees two filtered observations side by side, and its actions run from -1 to 1."""

    def __init__(self, ob_dim: int, ac_dim: int) -> None:
        self.dimensions = (ob_dim, ac_dim)
        self.actor = _mlp(2 * ob_dim, "tanh", Head(ac_dim, unit_rows(0.1)))
        self.distribution = Gaussian(-np.ones(ac_dim), np.ones(ac_dim))

    @torch.no_grad()
    def act(self, ob: ArrayLike) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """An action, its distribution's means and standard deviations, and its log probability."""
        distribution = self.distribution
        means = self.actor(_floats(np.array([ob])))
        actions = distribution.sample(means, _floats(np.random.standard_normal(means.shape)))
        log_probs, _ = distribution.log_prob_and_entropy(means, actions)
        return actions.numpy()[0], torch.cat(distribution.describe(means), 1).numpy()[0], log_probs.numpy()[0]


class NeuralNetValueFunction:
    def __init__(self, ob_dim: int, ac_dim: int) -> None:
        self.dimensions = (ob_dim, ac_dim)
        self.critic = _mlp(2 * ob_dim + 2 * ac_dim + 2, "elu", Head(1, unit_rows(1)))

    @torch.no_grad()
    def predict(self, path: Mapping[str, np.ndarray]) -> np.ndarray:
        """The value of each step of an episode."""
        observations = _floats(path["observation"]).flatten(1)
        ages: Tensor = torch.arange(len(observations)).float()
        return self.critic(critic_inputs(observations, _floats(path["action_dist"]), ages)).squeeze(1).numpy()


class ZFilter:
    """Standardises a value by the mean and the sample standard deviation of all so far, itself included."""

    _STATE_KEYS = "demean destd clip _seen"

    def __init__(self, shape: tuple[int, ...], demean: bool = True, destd: bool = True, clip: float = 10.0) -> None:
        self.demean = demean
        self.destd = destd
        self.clip = clip
        self._seen = RunningMeanStd(0, shape)

    def __call__(self, x: Any, update: bool = True) -> np.ndarray:
        seen = self._seen
        if update:
            seen.update_from_moments(x, 0, 1)
        if self.demean:
            x = x - seen.mean
        if self.destd:
            std = np.sqrt(seen.var * seen.count / (seen.count - 1)) if seen.count > 1 else np.abs(seen.mean)
            x = x / (std + 1e-8)
        return np.clip(x, -self.clip, self.clip) if self.clip else x


class _AsThePolicySeesIt(Wrapper):
    """Filters observations and adds the one before, rescales actions, and ends episodes at the spec's limit."""

    _STATE_KEYS = "observation_space action_space _filter _limit _steps _previous"

    def __init__(self, env: Env) -> None:
        super().__init__(env)
        self.observation_space = Box(-np.inf, np.inf, (2 * env.observation_space.shape[0],))
        self.action_space = Box(-1, 1, env.action_space.shape)
        self._filter = ZFilter(env.observation_space.shape)
        self._limit = getattr(self.spec, "timestep_limit", None) or np.inf

    def reset(self) -> np.ndarray:
        self._steps = 0
        self._previous = np.zeros(self.env.observation_space.shape)
        return self._paired(self.env.reset())

    def step(self, action: np.ndarray) -> Step:
        low, high = self.env.action_space.low, self.env.action_space.high
        observation, reward, done, info = self.env.step(np.clip(low + (action + 1) * 0.5 * (high - low), low, high))
        self._steps += 1
        is_cut = not done and self._steps >= self._limit
        return self._paired(observation), reward, done or is_cut, {**info, TRUNCATED: is_cut}

    def _paired(self, observation: np.ndarray) -> np.ndarray:
        previous, self._previous = self._previous, self._filter(observation)
        return np.concatenate([self._previous, previous])


@dataclass(eq=False, repr=False)
class _Model(BaseRLModel):
    """What gives `learn` its checkpoints."""

    ALGORITHM = "acktr_cont"
    LEARNER = EpisodicACKTR
    policy_kwargs = seed = tensorboard_log = n_cpu_tf_sess = None
    _init_setup_model = full_tensorboard_log = False
    verbose = 1

    policy: type
    env: Env
    gamma: float
    lam: float
    timesteps_per_batch: float
    desired_kl: float

    def _config(self, call: LearnCall) -> EpisodicACKTRConfig:
        return EpisodicACKTRConfig(**self._same_named("gamma lam timesteps_per_batch desired_kl"))

    def _trainer(self, call: LearnCall) -> Trainer:
        env = envs.BatchOfOne(self.get_env)
        learner = self._configured_learner(call)
        learner.attach(env, self._new_streams(call.world))
        # Training ends with a batch, whose length is not known beforehand.
        trainer = Trainer(learner, Collector(env), Progress(sys.maxsize, stride=1))
        trainer.hooks.append(_EpisodeHook(self, call, trainer, env))
        return trainer


class _EpisodeHook(Hook):
    """Resets the env only after the callback, which may have played it."""

    _STATE_KEYS = "_model _total _env _episodes"

    def __init__(self, model: Any, call: LearnCall, trainer: Trainer, env: envs.BatchOfOne) -> None:
        self._model = model
        self._total = call.total
        self._trainer = trainer
        self._env = env
        self._episodes = 0  # Those of this batch.

    def on_iteration(self, report: Report) -> None:
        model = self._model
        model.num_timesteps = report.progress.steps
        if model.animate and not self._episodes and self._trainer.algorithm.updates % 10 == 0:
            model.env.render()
        if not report.segment.dones.item():
            return
        self._episodes = 0 if report.metrics else self._episodes + 1
        if report.metrics:
            logkvs(report.metrics)
            if model.callback is not None:
                model.callback()
            logger.dumpkvs()
            if report.progress.steps > self._total:
                raise Stop
        self._trainer.collector.observe(self._env.start_episode(), report.progress.steps)


def _check(env: Env, policy: object, vf: object) -> None:
    spaces = (env.observation_space, env.action_space)
    if not all(isinstance(space, Box) and len(space.shape) == 1 for space in spaces):
        raise UserError(f"acktr_cont needs a flat Box of observations and one of actions, not {spaces}. Use acktr.")
    if not np.isfinite([env.action_space.low, env.action_space.high]).all():
        raise UserError("acktr_cont scales actions to their bounds, which must be finite.")
    dimensions = tuple(space.shape[0] for space in spaces)
    for given, cls in ((policy, GaussianMlpPolicy), (vf, NeuralNetValueFunction)):
        if not isinstance(given, cls) or given.dimensions != dimensions:
            raise UserError(f"For this env, acktr_cont needs a {cls.__name__}{dimensions}.")
        overrides.refuse_replaced(given, ["act", "predict", "fit", "_preproc"], "Wrap the env instead.")


def learn(
    env: Env,
    policy: GaussianMlpPolicy,
    vf: NeuralNetValueFunction,
    gamma: float,
    lam: float,
    timesteps_per_batch: float,
    num_timesteps: float,
    animate: bool = False,
    callback: Callable[[], object] | None = None,
    desired_kl: float = 0.002,
) -> None:
    """Train `policy` and `vf` in place. `callback` is called after each batch, before its row is logged."""
    env = envs.as_single(env, "acktr_cont")
    _check(env, policy, vf)
    model = _Model(type(policy), _AsThePolicySeesIt(env), gamma, lam, timesteps_per_batch, desired_kl)
    vars(model).update(animate=animate, callback=callback)
    model.set_random_seed(None)
    inputs: Any = model.observation_space
    model._adopt(EpisodicNetwork(inputs, policy.actor, policy.distribution, vf.critic), {})
    model.learn(num_timesteps)
