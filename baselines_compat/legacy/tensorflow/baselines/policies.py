"""baselines' policies in TensorFlow: the one that its algorithms built around a network, and those of ppo1."""

from collections.abc import Callable
from typing import Any

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.tensorflow import tf_util
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.baselines.distributions import make_pdtype
from baselines_compat.legacy.tensorflow.baselines.layers import conv2d, normc_initializer
from baselines_compat.legacy.tensorflow.baselines.models import features_and_state, network_of
from baselines_compat.legacy.tensorflow.distribution_types import with_fixed_std
from baselines_compat.legacy.tensorflow.inputs import encode_observation, kind_of, observation_placeholder
from baselines_compat.legacy.tensorflow.layers import conv_to_fc, linear
from baselines_compat.legacy.tensorflow.running_stats import RunningMeanStd
from baselines_compat.networks.architecture import NATURE
from baselines_compat.support.errors import UserError

_PPO1_CNNS: dict[str, dict[str, Any]] = {"small": {"convs": ((16, 8, 4), (32, 4, 2)), "dense": 256}, "large": {}}


class PolicyWithValue:
    """A distribution of actions and a value, on top of a network's features. `tensors` become attributes."""

    def __init__(
        self,
        env: Any,
        observations: Tensor,
        latent: Tensor,
        estimate_q: bool = False,
        vf_latent: Tensor = None,
        sess: Any = None,
        **tensors: Any,
    ) -> None:
        self.X = observations
        self.state = tf.constant([])
        self.initial_state = None
        vars(self).update(tensors)
        self.sess = sess or tf.get_default_session()
        self.pdtype = make_pdtype(env.action_space)
        self.pd, self.pi = self.pdtype.pdfromlatent(conv_to_fc(latent), init_scale=0.01)
        self.action = self.pd.sample()
        self.neglogp = self.pd.neglogp(self.action)
        vf_latent = conv_to_fc(latent if vf_latent is None else vf_latent)
        if not estimate_q:
            self.vf = linear(vf_latent, "vf", 1)[:, 0]
        elif kind_of(env.action_space) == "Discrete":
            self.vf = self.q = linear(vf_latent, "q", int(env.action_space.n))
        else:
            raise UserError(f"estimate_q needs Discrete actions, not {env.action_space}.")

    def _evaluate(self, variables: Any, observation: Any, **extra_feed: Any) -> Any:
        """Runners pass a state and masks to every policy, so those without a placeholder are left out."""
        given = [(self.X, observation), *((vars(self).get(name), data) for name, data in extra_feed.items())]
        fed = [(key, data) for key, data in given if key is self.X or tf_util.is_placeholder(key)]
        return self.sess.run(variables, {key: tf_util.adjust_shape(key, data) for key, data in fed})

    def step(self, observation: Any, **extra_feed: Any) -> tuple:
        fetches = [self.action, self.vf, self.state, self.neglogp]
        actions, values, state, neglogps = self._evaluate(fetches, observation, **extra_feed)
        return actions, values, state if state.size else None, neglogps

    def value(self, ob: Any, *args: Any, **kwargs: Any) -> Any:
        return self._evaluate(self.vf, ob, *args, **kwargs)

    def save(self, save_path: str) -> None:
        tf.train.Saver().save(self.sess, save_path)

    def load(self, load_path: str) -> None:
        tf.train.Saver().restore(self.sess, load_path)


def _standardized(observations: Tensor, statistics: RunningMeanStd) -> Tensor:
    return tf.clip_by_value((observations - statistics.mean) / statistics.std, -5.0, 5.0)


def build_policy(
    env: Any,
    policy_network: Any,
    value_network: Any = None,
    normalize_observations: bool = False,
    estimate_q: bool = False,
    **policy_kwargs: Any,
) -> Callable[..., PolicyWithValue]:
    """`value_network` is a network of its own, "copy" for one like the policy's, or else "shared"."""
    policy_network = network_of(policy_network, policy_kwargs)
    if value_network == "copy":
        value_network = policy_network
    elif value_network not in (None, "shared") and not callable(value_network):
        raise UserError(f"value_network is 'shared', 'copy' or a function, not {value_network!r}.")

    def policy_fn(
        nbatch: int | None = None, nsteps: int | None = None, sess: Any = None, observ_placeholder: Tensor = None
    ) -> PolicyWithValue:
        space = env.observation_space
        observations = observation_placeholder(space, nbatch) if observ_placeholder is None else observ_placeholder
        tensors: dict[str, Any] = {}
        encoded = observations
        if normalize_observations and observations.dtype == tf.float32:
            tensors["rms"] = RunningMeanStd(shape=observations.shape[1:])
            encoded = _standardized(observations, tensors["rms"])
        encoded = encode_observation(space, encoded)

        with tf.variable_scope("pi", reuse=tf.AUTO_REUSE):
            latent, state = features_and_state(policy_network(encoded))
            # Only its first result tells that a network is recurrent, and takes the number of envs.
            if state is not None:
                if not (nbatch and nsteps and nbatch >= nsteps):
                    raise UserError(f"A recurrent policy cannot split a batch of {nbatch} into runs of {nsteps} steps.")
                latent, state = policy_network(encoded, nbatch // nsteps)
                tensors.update(state)
        vf_latent = latent
        if callable(value_network):
            with tf.variable_scope("vf", reuse=tf.AUTO_REUSE):
                vf_latent, state = features_and_state(value_network(encoded))
            if state is not None:
                raise UserError("A value_network of its own cannot be recurrent. Use 'shared'.")
        return PolicyWithValue(env, observations, latent, estimate_q, vf_latent, sess, **tensors)

    return policy_fn


def _normed_dense(tensor: Tensor, width: int, name: str, std: float = 1.0) -> Tensor:
    return tf.layers.dense(tensor, width, name=name, kernel_initializer=normc_initializer(std))


def _start_ppo1(policy: Any, ob_space: Space, ac_space: Space) -> Tensor:
    if kind_of(ob_space) != "Box":
        raise UserError(f"ppo1's policies take a Box of observations, not {ob_space}.")
    policy.pdtype = make_pdtype(ac_space)
    policy.state_in = []
    policy.state_out = []
    return tf_util.get_placeholder("ob", tf.float32, [None, *ob_space.shape])


def _finish_ppo1(policy: Any, observations: Tensor, flat: Tensor) -> None:
    policy.pd = policy.pdtype.pdfromflat(flat)
    stochastic = tf.placeholder(tf.bool, ())
    action = tf_util.switch(stochastic, policy.pd.sample(), policy.pd.mode())
    policy._act = tf_util.function([stochastic, observations], [action, policy.vpred])


def build_ppo1_mlp(
    policy: Any,
    ob_space: Space,
    ac_space: Space,
    hid_size: int,
    num_hid_layers: int,
    gaussian_fixed_var: bool = True,
) -> None:
    """`MlpPolicy._init`. It sets `pdtype`, `ob_rms`, `vpred`, `pd` and `_act`, in the caller's scope."""
    observations = _start_ppo1(policy, ob_space, ac_space)
    with tf.variable_scope("obfilter"):
        policy.ob_rms = RunningMeanStd(shape=ob_space.shape)
    standardized = _standardized(observations, policy.ob_rms)

    def branch(outputs: int, std: float) -> Tensor:
        hidden = standardized
        for number in range(1, num_hid_layers + 1):
            hidden = tf.tanh(_normed_dense(hidden, hid_size, f"fc{number}"))
        return _normed_dense(hidden, outputs, "final", std)

    with tf.variable_scope("vf"):
        policy.vpred = branch(1, 1.0)[:, 0]
    with tf.variable_scope("pol"):
        if gaussian_fixed_var and kind_of(ac_space) == "Box":
            flat = with_fixed_std(branch(ac_space.shape[0], 0.01), "logstd")
        else:
            flat = branch(policy.pdtype.param_shape()[0], 0.01)
    _finish_ppo1(policy, observations, flat)


def ppo1_cnn_shape(kind: str) -> dict[str, Any]:
    """The `convs` and `dense` in which this kind differs from the Nature CNN."""
    if kind not in _PPO1_CNNS:
        raise UserError(f"CnnPolicy's kind is 'small' or 'large', not {kind!r}.")
    return _PPO1_CNNS[kind]


def build_ppo1_cnn(policy: Any, ob_space: Space, ac_space: Space, kind: str = "large") -> None:
    """`CnnPolicy._init`. It sets `pdtype`, `vpred`, `pd` and `_act`, in the caller's scope."""
    shape = ppo1_cnn_shape(kind)
    convs, width = shape.get("convs", NATURE), shape.get("dense", 512)
    observations = _start_ppo1(policy, ob_space, ac_space)
    hidden = observations / 255.0
    for number, (filters, size, stride) in enumerate(convs, 1):
        hidden = tf.nn.relu(conv2d(hidden, filters, f"l{number}", (size, size), (stride, stride), "VALID"))
    hidden = tf.nn.relu(_normed_dense(conv_to_fc(hidden), width, "lin"))
    flat = _normed_dense(hidden, policy.pdtype.param_shape()[0], "logits", 0.01)
    policy.vpred = _normed_dense(hidden, 1, "value")[:, 0]
    _finish_ppo1(policy, observations, flat)
