"""baselines' GAIL and behaviour cloning."""

import dataclasses
import functools
import os
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np

from baselines_compat.algorithms import gail
from baselines_compat.algorithms.cloning import Cloning, stand_in
from baselines_compat.envs.spaces import Space
from baselines_compat.experience.demonstrations import Batch
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Segment, Step
from baselines_compat.legacy.baselines import mpi_policies, variables
from baselines_compat.legacy.baselines.arguments import settings_for
from baselines_compat.legacy.baselines.mpi_learners import Callback, Iterations, Limited, OpenAITRPO, train_policy
from baselines_compat.legacy.stable_baselines.envs import AnyEnv
from baselines_compat.legacy.stable_baselines.gail import GAIL, ImitationHook
from baselines_compat.legacy.stable_baselines.pretraining import require_dataset
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.legacy.tensorflow import sessions
from baselines_compat.logs import logger
from baselines_compat.networks.base import Network
from baselines_compat.networks.discriminator import Discriminator
from baselines_compat.parallel import launch, world
from baselines_compat.support.errors import UserError
from baselines_compat.training.hooks import Hook
from baselines_compat.training.trainer import Trainer


class MlpPolicy(mpi_policies.MlpPolicy):
    """With `reuse`, it shares the weights of the last policy of its name."""

    _STATE_KEYS = "_model"

    def __init__(self, name: str, reuse: bool = False, *args: Any, **kwargs: Any) -> None:
        earlier = variables.declared(name) if reuse else None
        super().__init__(name, *args, **kwargs)
        if earlier is not None:
            self._model = earlier
            variables.declare(name, earlier)


class TransitionClassifier:
    """The discriminator. As in baselines, its step size is `learn`'s `d_stepsize`, and not `lr_rate`."""

    def __init__(
        self, env: Any, hidden_size: int, entcoeff: float = 0.001, lr_rate: float = 1e-3, scope: str = "adversary"
    ) -> None:
        self.scope = scope
        self.hidden_size = hidden_size
        self.entcoeff = entcoeff
        self.network = Discriminator(env.observation_space, env.action_space, hidden_size)
        self.network.initialize(np.random.randint(2**31))

    def get_reward(self, obs: np.ndarray, acs: np.ndarray) -> np.ndarray:
        return self.network.get_reward(obs, acs)


@dataclasses.dataclass(eq=False, repr=False, init=False)
class _Model(GAIL, OpenAITRPO):
    VALUE_BATCH = 128

    def __init__(
        self, *args: Any, adversary: TransitionClassifier, save: Callable[[int], None], **settings: Any
    ) -> None:
        self._adversary = adversary
        self._save_iteration = save
        settings |= {"hidden_size_adversary": adversary.hidden_size, "adversary_entcoeff": adversary.entcoeff}
        super().__init__(*args, **settings)

    def _adopt(self, network: Network, spare: dict[str, np.ndarray]) -> None:
        super()._adopt(network, spare)
        self.reward_giver = self._adversary.network

    def _open_dataset(self) -> None:
        require_dataset(self.expert_dataset, "get_next_batch")

    def sample(self, stream: np.random.Generator, size: int) -> Batch:
        dataset: Any = self.expert_dataset
        return dataset.get_next_batch(size)

    def _config(self, call: LearnCall) -> gail.GAILConfig:
        return dataclasses.replace(super()._config(call), track_value_batches=True)

    def _progress(self, call: LearnCall) -> Progress:
        return Limited._progress(self, call)

    def _hook(self, call: LearnCall, trainer: Trainer) -> Hook:
        return _Iterations(self, call, trainer)


class _Iterations(ImitationHook, Iterations):
    _model: _Model

    def _begin_rollout(self) -> None:
        if self._counts:
            iterations = self._update // self._model.g_step
            self._begin_iteration(iterations)
            self._model._save_iteration(iterations)
        self._update += 1

    def on_step(self, step: Step) -> None:
        pass

    def on_segment(self, segment: Segment) -> None:
        self._call.locals["ep_infos"] = []
        super().on_segment(segment)
        if self._counts:
            # baselines passes over this many of the expert's steps before it fits the discriminator.
            self._model.sample(self._model._stream, len(segment))


def learn(
    env: AnyEnv, policy_func: Callable[..., Any], reward_giver: TransitionClassifier, expert_dataset: Any, rank: int,
    pretrained: bool, pretrained_weight: str | None, *, g_step: int, d_step: int, entcoeff: float, save_per_iter: int,
    ckpt_dir: str | None, log_dir: str | None, timesteps_per_batch: int, task_name: str, gamma: float, lam: float,
    max_kl: float, cg_iters: int, cg_damping: float = 1e-2, vf_stepsize: float = 3e-4, d_stepsize: float = 3e-4,
    vf_iters: int = 3, max_timesteps: float = 0, max_episodes: float = 0, max_iters: float = 0,
    callback: Callback = None,
) -> None:  # fmt: skip
    """Train by GAIL.

    The policy is saved before every `save_per_iter`-th iteration. `pretrained` and `log_dir` never did anything.
    """
    settings = settings_for(_Model, locals())
    if not isinstance(reward_giver, TransitionClassifier):
        raise UserError(f"reward_giver must be baselines' TransitionClassifier, not a {type(reward_giver).__name__}.")

    def make_policy(name: str, ob_space: Space, ac_space: Space) -> Any:
        pi = policy_func(name, ob_space, ac_space, reuse=pretrained_weight is not None and name == "pi")
        if pretrained_weight is not None and name == "pi":
            sessions.initialize()
            variables.load_state(pretrained_weight)
        return pi

    def save(iterations: int) -> None:
        if rank == 0 and ckpt_dir is not None and iterations % save_per_iter == 0:
            variables.save_state(os.path.join(ckpt_dir, task_name))

    train_policy(functools.partial(_Model, adversary=reward_giver, save=save), env, make_policy, callback, **settings)


def clone(
    env: Any, policy_func: Callable[..., Any], dataset: Any, optim_batch_size: int = 128, max_iters: float = 1e4,
    adam_epsilon: float = 1e-5, optim_stepsize: float = 3e-4, ckpt_dir: str | None = None, log_dir: str | None = None,
    task_name: str | None = None, verbose: bool = False,
) -> str:  # fmt: skip
    """Fit the policy's draws to the expert's actions, with the ranks' mean gradient. It returns the weights' file."""
    require_dataset(dataset, "get_next_batch")
    pi = policy_func("pi", env.observation_space, env.action_space)
    ranks = world.current()
    model = mpi_policies.model_of(pi, env.observation_space, env.action_space)
    model.network.broadcast_weights(ranks)
    with stand_in(model.network) as network:
        cloning = Cloning(network, ranks, adam_epsilon, np.random.default_rng(np.random.randint(2**31)))
        for iteration in range(int(max_iters)):
            loss = cloning.step(dataset.get_next_batch(optim_batch_size, "train"), optim_stepsize)
            if verbose and iteration % max(int(max_iters) // 10, 1) == 0:
                validation_loss = cloning.validate(dataset.get_next_batch(-1, "val"))
                logger.log(f"Training loss: {loss}, Validation loss: {validation_loss}")
    if ckpt_dir is None:
        path = os.path.join(tempfile.mkdtemp(), "policy")
    else:
        path = os.path.join(ckpt_dir, task_name or "policy")
    if ckpt_dir is None or launch.rank() == 0:
        variables.save_variables(path, pi.get_variables())
    ranks.barrier()
    return path
