"""`acer.learn`, and the `acer_simple.learn` and policies that came before it."""

import dataclasses
from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from baselines_compat.algorithms.base import Metrics
from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.baselines import actor_critic, networks
from baselines_compat.legacy.baselines.arguments import settings_for
from baselines_compat.legacy.baselines.vec_envs import VecFrameStack
from baselines_compat.legacy.common.schedules import SCHEDULES
from baselines_compat.legacy.policies.general import ActorCriticPolicy
from baselines_compat.legacy.stable_baselines.acer import ACER
from baselines_compat.legacy.stable_baselines.training import LearnCall
from baselines_compat.legacy.tensorflow import stand_in
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.weights import weights_of
from baselines_compat.vec import VecEnv


class AcerCnnPolicy(ActorCriticPolicy):
    def __init__(
        self, sess: object, ob_space: Space, ac_space: Space, nenv: int, nsteps: int, nstack: int, reuse: bool = False
    ) -> None:
        super().__init__(sess, ob_space, ac_space)
        self.architecture = networks.cnn()


class AcerLstmPolicy(ActorCriticPolicy):
    recurrent = True

    def __init__(
        self,
        sess: object,
        ob_space: Space,
        ac_space: Space,
        nenv: int,
        nsteps: int,
        nstack: int,
        reuse: bool = False,
        nlstm: int = 256,
    ) -> None:
        super().__init__(sess, ob_space, ac_space)
        self.architecture = networks.cnn_lstm(nlstm)


class _ACER(ACER):
    _STATE_KEYS = ""
    SUMS_ENTROPY = False

    @staticmethod
    def _with_action_values(architecture: Architecture) -> Architecture:
        return dataclasses.replace(architecture, action_values=True)

    def _learning_rate_at(self, total: int, remaining: float) -> float:
        return self.learning_rate * SCHEDULES[self.lr_schedule](round((1 - remaining) * total) / total)

    def load_parameters(self, load_path_or_dict: Any, exact_match: bool = True) -> None:
        """Training goes on with the loaded policy as its average."""
        super().load_parameters(load_path_or_dict, exact_match)
        self._first_weights = weights_of(self.network)

    def _write(self, call: LearnCall, row: Metrics) -> None:
        actor_critic.write_row(row | {"total_timesteps": call.locals["steps"]})


class Model(actor_critic.Model):
    """What the two functions return. Its values are those of each action."""

    _model: ACER

    def step(self, observation: ArrayLike, S: ArrayLike | None = None, M: ArrayLike | None = None) -> tuple:
        actions, _, state, negative_log_probs = super().step(observation, S, M)
        return actions, self.value(observation, S, M), state, negative_log_probs

    def value(self, ob: ArrayLike, S: ArrayLike | None = None, M: ArrayLike | None = None) -> Any:
        return self._model.action_values(ob, S, M)


def learn(
    network: Any,
    env: VecEnv,
    seed: int | None = None,
    nsteps: int = 20,
    total_timesteps: float = 80_000_000,
    q_coef: float = 0.5,
    ent_coef: float = 0.01,
    max_grad_norm: float | None = 10,
    lr: float = 7e-4,
    lrschedule: str = "linear",
    rprop_epsilon: float = 1e-5,
    rprop_alpha: float = 0.99,
    gamma: float = 0.99,
    log_interval: int = 100,
    buffer_size: int = 50_000,
    replay_ratio: float = 4,
    replay_start: int = 10_000,
    c: float = 10.0,
    trust_region: bool = True,
    alpha: float = 0.99,
    delta: float = 1,
    load_path: str | None = None,
    **network_kwargs: Any,
) -> Model:
    """Train by ACER.

    `buffer_size` and `replay_start` count the steps of one env.
    """
    settings = settings_for(ACER, locals())
    trained = actor_critic.prepare(_ACER, network, env, seed, load_path, network_kwargs, n_cpu_tf_sess=None, **settings)
    env.reset()  # baselines reset the envs twice, which decides the episodes that a seed gives.
    model = Model(trained, "acer_model")
    trained.learn(total_timesteps, log_interval=log_interval)
    return model


def learn_simple(
    policy: Callable[..., Any],
    env: VecEnv,
    seed: int | None,
    nsteps: int = 20,
    nstack: int = 4,
    total_timesteps: float = 80_000_000,
    q_coef: float = 0.5,
    ent_coef: float = 0.01,
    max_grad_norm: float | None = 10,
    lr: float = 7e-4,
    lrschedule: str = "linear",
    rprop_epsilon: float = 1e-5,
    rprop_alpha: float = 0.99,
    gamma: float = 0.99,
    log_interval: int = 100,
    buffer_size: int = 50_000,
    replay_ratio: float = 4,
    replay_start: int = 10_000,
    c: float = 10.0,
    trust_region: bool = True,
    alpha: float = 0.99,
    delta: float = 1,
) -> Model:
    """Train by ACER, as the early releases did.

    It stacks the env's frames itself, and closes the env at the end.
    """
    settings = {name: value for name, value in locals().items() if name not in ("policy", "env", "nstack")}
    made = policy(stand_in.session(), env.observation_space, env.action_space, env.num_envs, nsteps, nstack)
    if getattr(made, "architecture", None) is None:
        raise NotImplementedError(
            "acer_simple takes only its stock policies. Pass your layers to acer.learn(network=)."
        )
    model = learn(made.architecture, VecFrameStack(env, nstack), **settings)
    env.close()
    return model
