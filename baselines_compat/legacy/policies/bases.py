"""The classes that a script derives from to write a policy's whole network."""

import functools
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.names.unsupported import TENSORFLOW, NeedsGraph
from baselines_compat.legacy.policies.arguments import GraphAttribute, InitialState, refuse_kwargs
from baselines_compat.legacy.tensorflow import off_policies
from baselines_compat.legacy.tensorflow import policies as graphs
from baselines_compat.legacy.tensorflow.distribution_types import make_proba_dist_type, size_of_actions
from baselines_compat.legacy.tensorflow.inputs import kind_of
from baselines_compat.legacy.tensorflow.stand_in import StandIn
from baselines_compat.networks.architecture import Architecture


class BasePolicy:
    kind = ""
    recurrent = False
    architecture: Architecture | None = None
    sess: Any = None
    _TAKES_ACTIONS = False

    obs_ph = _obs_ph = GraphAttribute()
    processed_obs = processed_x = _processed_obs = GraphAttribute()
    action_ph = _action_ph = GraphAttribute()
    dones_ph = masks_ph = _dones_ph = GraphAttribute()
    states_ph = _states_ph = GraphAttribute()
    pdtype = _pdtype = GraphAttribute()
    policy = _policy = GraphAttribute()
    value_fn = _value_fn = GraphAttribute()
    policy_proba = _policy_proba = GraphAttribute()
    initial_state = _initial_state = InitialState()

    def __init__(
        self,
        sess: object,
        ob_space: Space,
        ac_space: Space,
        n_env: int = 1,
        n_steps: int = 1,
        n_batch: int | None = None,
        reuse: bool = False,
        scale: bool = False,
        obs_phs: Any = None,
        add_action_ph: bool = False,
        *,
        n_lstm: int | None = None,
    ) -> None:
        """In early releases every policy took `n_lstm`, and had the inputs of an LSTM of that size."""
        self.sess = sess
        self.ob_space = ob_space
        self.ac_space = ac_space
        self.n_env = n_env
        self.n_steps = n_steps
        self.n_batch = n_batch
        self.reuse = reuse
        if self._has_graph:
            graphs.add_inputs(self, scale, obs_phs, add_action_ph or self._TAKES_ACTIONS)
            if n_lstm is not None:
                graphs.add_state_inputs(self, (2 * n_lstm,))

    @property
    def _has_graph(self) -> bool:
        return self.sess is not None and not isinstance(self.sess, StandIn)

    @functools.cached_property
    def is_discrete(self) -> bool:
        return kind_of(self.ac_space) == "Discrete"

    @staticmethod
    def _kwargs_check(feature_extraction: str, kwargs: dict[str, Any]) -> None:
        """Further keyword arguments are for a CNN."""
        if feature_extraction == "mlp":
            refuse_kwargs(kwargs)

    def _refuse(self) -> NoReturn:
        raise NeedsGraph(f"The policy {type(self).__name__} {TENSORFLOW[1:]}")


class ActorCriticPolicy(BasePolicy):
    """A subclass may replace `step`, `value` and `proba_step`, as to mask actions. The model then goes through them."""

    kind = "actor_critic"
    _model: Any

    proba_distribution = _proba_distribution = GraphAttribute()
    value_flat = _value = _value_flat = GraphAttribute()
    action = _action = GraphAttribute()
    deterministic_action = _deterministic_action = GraphAttribute()
    neglogp = _neglogp = GraphAttribute()
    q_value = GraphAttribute()
    snew = GraphAttribute()

    def __init__(self, sess: object, ob_space: Space, ac_space: Space, *args: Any, **kwargs: Any) -> None:
        super().__init__(sess, ob_space, ac_space, *args, **kwargs)
        if self._has_graph:
            self._pdtype = make_proba_dist_type(ac_space)

    def _setup_init(self) -> None:
        graphs.add_outputs(self)

    def step(self, obs: Any, state: Any = None, mask: Any = None, deterministic: bool = False) -> tuple:
        if self._has_graph:
            return graphs.step(self, obs, state, mask, deterministic)
        return self._model._network_step(obs, state, mask, deterministic)

    def value(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        if self._has_graph:
            return graphs.run(self, self.value_flat, obs, state, mask)
        return self._model._network_step(obs, state, mask, True)[1]

    def proba_step(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        if self._has_graph:
            return graphs.run(self, self.policy_proba, obs, state, mask)
        return self._model._network_probabilities(obs, state, mask)


class RecurrentActorCriticPolicy(ActorCriticPolicy):
    recurrent = True

    def __init__(
        self,
        sess: object,
        ob_space: Space,
        ac_space: Space,
        n_env: int,
        n_steps: int,
        n_batch: int | None,
        state_shape: Sequence[int],
        reuse: bool = False,
        scale: bool = False,
    ) -> None:
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse, scale)
        self.state_shape = tuple(state_shape)
        if self._has_graph:
            graphs.add_state_inputs(self, state_shape)
            self._initial_state = np.zeros((n_env, *state_shape), np.float32)


class DQNPolicy(BasePolicy):
    kind = "dqn"

    q_values = GraphAttribute()

    def __init__(
        self,
        sess: object,
        ob_space: Space,
        ac_space: Space,
        n_env: int = 1,
        n_steps: int = 1,
        n_batch: int | None = None,
        reuse: bool = False,
        scale: bool = False,
        obs_phs: Any = None,
        dueling: bool = True,
        *,
        n_lstm: int | None = None,
    ) -> None:
        super().__init__(sess, ob_space, ac_space, n_env, n_steps, n_batch, reuse, scale, obs_phs, n_lstm=n_lstm)
        self.dueling = dueling

    @functools.cached_property
    def n_actions(self) -> int:
        return int(size_of_actions(self.ac_space))

    def _setup_init(self) -> None:
        off_policies.add_dqn_outputs(self)

    def step(self, obs: Any, state: Any = None, mask: Any = None, deterministic: bool = True) -> tuple:
        return off_policies.dqn_step(self, obs, deterministic)

    def proba_step(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        return self.sess.run(self.policy_proba, {self.obs_ph: obs})


class SACPolicy(BasePolicy):
    kind = "sac"
    _TAKES_ACTIONS = True

    deterministic_policy = GraphAttribute()
    act_mu = GraphAttribute()
    std = GraphAttribute()
    entropy = GraphAttribute()
    qf1 = GraphAttribute()
    qf2 = GraphAttribute()

    def step(self, obs: Any, state: Any = None, mask: Any = None, deterministic: bool = False) -> Any:
        return self.sess.run(self.deterministic_policy if deterministic else self.policy, {self.obs_ph: obs})

    def proba_step(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        return self.sess.run([self.act_mu, self.std], {self.obs_ph: obs})


class DeterministicPolicy(BasePolicy):
    _TAKES_ACTIONS = True

    def step(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        return self.sess.run(self.policy, {self.obs_ph: obs})

    def proba_step(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        return self.step(obs, state, mask)


class TD3Policy(DeterministicPolicy):
    kind = "td3"

    qf1 = GraphAttribute()
    qf2 = GraphAttribute()


class DDPGPolicy(DeterministicPolicy):
    kind = "ddpg"

    qvalue_fn = value_fn = GraphAttribute()
    _qvalue = _value = GraphAttribute()

    def value(self, obs: Any, action: Any, state: Any = None, mask: Any = None) -> Any:
        return self.sess.run(self._qvalue, {self.obs_ph: obs, self.action_ph: action})
