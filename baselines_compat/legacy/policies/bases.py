"""The classes that a script derives from to write a policy's whole network.

They assign the names with an underscore, so that a subclass may go on to assign either those or the public ones.
Their helpers are functions, since a subclass's own methods may have any names.
"""

import functools
from collections.abc import Sequence
from typing import Any, NoReturn, Protocol

import numpy as np

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.policies.arguments import GraphAttribute, InitialState, refuse_kwargs
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.distribution_types import make_proba_dist_type, size_of_actions
from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH, NeedsGraph
from baselines_compat.legacy.tensorflow.inputs import kind_of, observation_input
from baselines_compat.legacy.tensorflow.stand_in import StandIn
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError


class Actor(Protocol):
    """A model whose torch network acts."""

    def _network_step(self, obs: Any, state: Any, mask: Any, deterministic: bool) -> tuple: ...

    def _network_probabilities(self, batch: Any, state: Any, mask: Any) -> Any: ...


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
        if not self._has_graph:
            return
        with tf.variable_scope("input", reuse=False):
            if obs_phs is None:
                obs_phs = observation_input(ob_space, n_batch, scale=scale)
            self._obs_ph, self._processed_obs = obs_phs
            if add_action_ph or self._TAKES_ACTIONS:
                self._action_ph = tf.placeholder(ac_space.dtype, (n_batch, *ac_space.shape), "action_ph")
        if n_lstm is not None:
            _add_state_inputs(self, (2 * n_lstm,))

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
        raise NeedsGraph(f"The policy {type(self).__name__} {NEEDS_GRAPH}")


class ActorCriticPolicy(BasePolicy):
    """A subclass may replace `step`, `value` and `proba_step`, as to mask actions. The model then goes through them."""

    kind = "actor_critic"
    _model: Actor  # Without a graph, it acts for the policy.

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
        if unset := [name for name in ("policy", "proba_distribution", "value_fn") if getattr(self, name) is None]:
            raise UserError(f"{type(self).__name__} must set self._{' and self._'.join(unset)} before _setup_init().")
        distribution = self.proba_distribution
        with tf.variable_scope("output", reuse=True):
            self._action = distribution.sample()
            self._deterministic_action = distribution.mode()
            self._neglogp = distribution.neglogp(self.action)
            self._policy_proba = _probabilities(distribution, self.policy)
            self._value_flat = self.value_fn[:, 0]
        names = "proba_distribution action deterministic_action neglogp policy_proba value_flat".split()
        self._usual_outputs = {name: vars(self).get(f"_{name}", distribution) for name in names}

    def step(self, obs: Any, state: Any = None, mask: Any = None, deterministic: bool = False) -> tuple:
        """Actions, values, the next state, and the negative log-probabilities of the sampled actions."""
        if not self._has_graph:
            return self._model._network_step(obs, state, mask, deterministic)
        action = self.deterministic_action if deterministic else self.action
        if self.snew is not None:
            return tuple(_run(self, [action, self.value_flat, self.snew, self.neglogp], obs, state, mask))
        actions, values, neglogps = _run(self, [action, self.value_flat, self.neglogp], obs, state, mask)
        return actions, values, self.initial_state, neglogps

    def value(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        if self._has_graph:
            return _run(self, self.value_flat, obs, state, mask)
        return self._model._network_step(obs, state, mask, True)[1]

    def proba_step(self, obs: Any, state: Any = None, mask: Any = None) -> Any:
        if self._has_graph:
            return _run(self, self.policy_proba, obs, state, mask)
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
            _add_state_inputs(self, state_shape)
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
        with tf.variable_scope("output", reuse=True):
            self.policy_proba = tf.nn.softmax(self.q_values)
        self._usual_outputs = {"q_values": self.q_values, "policy_proba": self.policy_proba}

    def step(self, obs: Any, state: Any = None, mask: Any = None, deterministic: bool = True) -> tuple:
        q_values, probabilities = self.sess.run([self.q_values, self.policy_proba], {self.obs_ph: obs})
        if deterministic:
            return q_values.argmax(axis=1), q_values, None
        return np.array([np.random.choice(self.n_actions, p=row) for row in probabilities]), q_values, None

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


def _add_state_inputs(policy: BasePolicy, state_shape: Sequence[int]) -> None:
    with tf.variable_scope("input", reuse=False):
        policy._dones_ph = tf.placeholder(tf.float32, (policy.n_batch,), "dones_ph")
        policy._states_ph = tf.placeholder(tf.float32, (policy.n_env, *state_shape), "states_ph")


def _probabilities(distribution: Any, logits: Tensor) -> Any:
    """What `proba_step` returns."""
    match getattr(distribution, "KIND", ""):
        case "categorical":
            return tf.nn.softmax(logits)
        case "multi_categorical":
            return [tf.nn.softmax(part.flatparam()) for part in distribution.categoricals]
        case "gaussian":
            return [distribution.mean, distribution.std]
        case "bernoulli":
            return tf.sigmoid(logits)
    return []


def _run(policy: ActorCriticPolicy, fetches: Any, obs: Any, state: Any, mask: Any) -> Any:
    of_lstm = {} if policy.snew is None else {policy.states_ph: state, policy.dones_ph: mask}
    return policy.sess.run(fetches, {policy.obs_ph: obs} | of_lstm)
