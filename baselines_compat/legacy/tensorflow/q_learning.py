"""The parts of a DQN graph that both libraries' `build_act` and `build_train` are made of.

A new epsilon or noise takes effect before the action is chosen.
"""

from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.legacy.tensorflow.api import Session, Tensor, tf
from baselines_compat.legacy.tensorflow.losses import huber_loss
from baselines_compat.legacy.tensorflow.sessions import get_session
from baselines_compat.legacy.tensorflow.tf_util import switch
from baselines_compat.legacy.tensorflow.variables import absolute_scope_name, scope_vars
from baselines_compat.support.errors import UserError

Act = Callable[..., Any]
NoiseFilter = Callable[[Tensor], bool]
_NOISE_GROWTH = 1.01


def default_param_noise_filter(var: Tensor) -> bool:
    return var in tf.trainable_variables() and "fully_connected" in var.name


def variables_under(scope: str) -> list[Tensor]:
    """Those of a scope inside the current one, in the order of their making, so that copies of a network line up."""
    return scope_vars(absolute_scope_name(scope).lstrip("/"))


def _pairs(source: str, copy: str) -> list[tuple[Tensor, Tensor]]:
    originals, copies = variables_under(source), variables_under(copy)
    if not originals or len(originals) != len(copies):
        counts = f"{len(originals)} variables under {source!r}, and {len(copies)} under {copy!r}"
        raise UserError(f"The Q-function must make its variables under the scope that it is given. There are {counts}.")
    return list(zip(originals, copies, strict=True))


def copy_variables(source: str, target: str) -> Any:
    return tf.group(*(copy.assign(original) for original, copy in _pairs(source, target)))


def _setting(name: str, start: float, trainable: bool = False) -> Tensor:
    return tf.get_variable(name, (), initializer=tf.constant_initializer(start), trainable=trainable)


def _updated(variable: Tensor, value: Tensor) -> Tensor:
    """The variable after it is set to `value`. A negative value leaves it as it is."""
    return variable.assign(tf.where(value >= 0, value, variable))


class EpsilonGreedy:
    """The variable `eps`, and the placeholders that switch exploration on and change its rate."""

    def __init__(self, stochastic: Tensor, update_eps: Tensor) -> None:
        self.inputs = [stochastic, update_eps]
        self._stochastic = stochastic
        self._eps = _updated(_setting("eps", 0.0, trainable=True), update_eps)

    def actions(self, q_values: Tensor, n_actions: Any, explored_q_values: Tensor = None) -> Tensor:
        """The best actions by `q_values`, or while exploring by `explored_q_values` and at times at random."""
        greedy = tf.argmax(q_values, axis=1)
        preferred = greedy if explored_q_values is None else tf.argmax(explored_q_values, axis=1)
        random = tf.random_uniform(tf.shape(greedy), 0, n_actions, tf.int64)
        explored = tf.where(tf.random_uniform(tf.shape(greedy)) < self._eps, random, preferred)
        with tf.control_dependencies([self._eps]):
            return tf.identity(switch(self._stochastic, explored, greedy))


class ParameterNoise:
    """Noise on a copy of the weights, scaled to keep its policy near the clean one (Plappert et al., 2017)."""

    def __init__(self) -> None:
        self._scale = _setting("param_noise_scale", 0.01)
        self._threshold = _setting("param_noise_threshold", 0.05)
        self._new_threshold = tf.placeholder(tf.float32, (), "update_param_noise_threshold")
        self._set_threshold = _updated(self._threshold, self._new_threshold)

    def _perturb(self, source: str, copy: str, is_noisy: NoiseFilter) -> Any:
        assignments = []
        for original, perturbed in _pairs(source, copy):
            noise = tf.random_normal(tf.shape(original), stddev=self._scale) if is_noisy(perturbed) else None
            assignments.append(perturbed.assign(original if noise is None else original + noise))
        return tf.group(*assignments)

    def connect(
        self, scopes: Sequence[str], q_values: Tensor, adaptive_q_values: Tensor, is_noisy: NoiseFilter | None
    ) -> None:
        """`scopes` are those of the clean network, of the copy that acts, and of the copy that measures the noise."""
        clean, acting, adaptive = scopes
        is_noisy = is_noisy or default_param_noise_filter
        self._perturb_acting = self._perturb(clean, acting, is_noisy)
        self._perturb_adaptive = self._perturb(clean, adaptive, is_noisy)
        log_ratio = tf.nn.log_softmax(q_values) - tf.nn.log_softmax(adaptive_q_values)
        kl = tf.reduce_mean(tf.reduce_sum(tf.nn.softmax(q_values) * log_ratio, axis=-1))
        scale = tf.where(kl < self._threshold, self._scale * _NOISE_GROWTH, self._scale / _NOISE_GROWTH)
        self._adapt = self._scale.assign(scale)

    def update(self, feed: dict, reset: bool, threshold: float, adapt: bool, sess: Session = None) -> None:
        """Each step reads what the one before it wrote, which a single run of the session would not ensure."""
        run = (sess or get_session()).run
        redraws = [self._perturb_acting] if reset else []
        redraws += [self._perturb_adaptive] if adapt else []
        run([self._set_threshold, redraws], {self._new_threshold: threshold})
        if adapt:
            run(self._adapt, feed)


class Transitions:
    """The placeholders for a batch from replay, apart from its observations."""

    def __init__(self) -> None:
        self.actions = tf.placeholder(tf.int32, [None], "action")
        self.rewards = tf.placeholder(tf.float32, [None], "reward")
        self.dones = tf.placeholder(tf.float32, [None], "done")
        self.weights = tf.placeholder(tf.float32, [None], "weight")

    def td_error(
        self, q_values: Tensor, target_q_values: Tensor, next_q_values: Tensor | None, n_actions: Any, gamma: float
    ) -> Tensor:
        """With `next_q_values` it is double Q-learning: they choose the next action, and the target values it."""

        def value_of(actions: Tensor, values: Tensor) -> Tensor:
            return tf.reduce_sum(values * tf.one_hot(actions, n_actions), axis=1)

        if next_q_values is None:
            next_value = tf.reduce_max(target_q_values, axis=1)
        else:
            next_value = value_of(tf.argmax(next_q_values, axis=1), target_q_values)
        target = self.rewards + gamma * (1 - self.dones) * next_value
        return value_of(self.actions, q_values) - tf.stop_gradient(target)

    def loss(self, td_error: Tensor) -> Tensor:
        return tf.reduce_mean(self.weights * huber_loss(td_error))
