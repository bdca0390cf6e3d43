"""Builds each layer, distribution and stock policy, and describes its variables and outputs.

On the old stack this records layers.json. Put baselines ea25b9e on PYTHONPATH, and a copy of its deepq/models.py
from before c575285, as early_q_models.py. The tests run the same cases on this package.
"""

# ruff: noqa: B905
import functools
import importlib
import json
import pathlib
import types

import numpy as np
from gym import spaces

RECORD = pathlib.Path(__file__).with_name("layers.json")
CASES = {}
SPACES = {
    "box": spaces.Box(-2, 3, (3,), np.float32),
    "unbounded": spaces.Box(-np.inf, np.inf, (2, 2), np.float64),
    "image": spaces.Box(0, 255, (36, 44, 2), np.uint8),
    "discrete": spaces.Discrete(3),
    "multi": spaces.MultiDiscrete([2, 3]),
    "binary": spaces.MultiBinary(3),
}
ACTIONS = ("box", "discrete", "multi", "binary")


def case(*variants):
    def add(function):
        for variant in variants or [()]:
            arguments = variant if isinstance(variant, tuple) else (variant,)
            name = " ".join([function.__name__, *map(str, arguments)])
            CASES[name] = functools.partial(function, *arguments)
        return function

    return add


def old(path):
    return importlib.import_module(path.replace("sb.", "stable_baselines.").replace("bl.", "baselines."))


def noise(*shape):
    return np.random.RandomState(sum(shape)).normal(size=shape).astype(np.float32)


def samples(space, count=4):
    stream = np.random.RandomState(1)
    if isinstance(space, spaces.Box) and space.dtype != np.uint8:
        return noise(count, *space.shape)
    limit = 256 if isinstance(space, spaces.Box) else getattr(space, "nvec", 2)
    return stream.randint(0, limit, (count, *space.shape))


def digest(value):
    """An array's type and shape, then a few of its entries and its mean size."""
    if isinstance(value, (list, tuple)):
        return [row for part in value for row in digest(part)]
    if value is None:
        return [["None"]]
    array = np.asarray(value)
    flat = array.ravel().astype(float)
    entries = [*flat[np.linspace(0, flat.size - 1, min(flat.size, 4)).astype(int)], np.abs(flat).mean()]
    return [[f"{array.dtype} {array.shape}", *(float(f"{entry:.7g}") for entry in entries)]]


class Bench:
    """A session whose random operations give the same numbers on any TensorFlow."""

    def __init__(self, tf, **modules):
        self.tf = tf
        config = tf.ConfigProto(intra_op_parallelism_threads=1)
        # Each graph runs once or twice, so optimising it would take most of the time.
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
        self.session = tf.Session(config=config)
        self.rows = []
        vars(self).update(modules)

    def _random_inputs(self, fetches):
        pending, seen = [tensor.op for tensor in self.tf.nest.flatten(fetches)], set()
        while pending:
            operation = pending.pop()
            if operation not in seen and not operation.type.startswith("Var"):
                seen.add(operation)
                pending += [tensor.op for tensor in operation.inputs]
        return [operation.outputs[0] for operation in seen if operation.type.startswith("Random")]

    def run(self, fetches, feed_dict=None):
        feed = dict(feed_dict or {})
        random = self._random_inputs(fetches)
        shapes = self.session.run([tensor.op.inputs[0] for tensor in random], feed) if random else []
        for tensor, shape in zip(random, shapes):
            feed[tensor] = np.random.RandomState(2).uniform(size=shape)
        return self.session.run(fetches, feed)

    def start(self):
        """Notes each variable's first value, and moves it, since zeros and ones would hide a wrong use."""
        variables = self.tf.global_variables()
        feed = {}
        for variable, first in zip(variables, self.run([variable.initial_value for variable in variables])):
            # The signs of an orthogonal matrix's vectors depend on the version of LAPACK.
            size = np.abs(first) if first.ndim > 1 else first
            self.rows += [[variable.name + " trainable" * variable.trainable], *digest(size)]
            moved = (size + 0.05) * noise(*first.shape) / 2 if variable.trainable else size + 2
            feed[variable.initial_value] = moved
        self.session.run([variable.initializer for variable in variables], feed)

    def note(self, *values):
        self.rows += digest(values)

    def measure(self, *fetches, feed=None):
        self.start()
        self.note(self.run(list(fetches), feed))

    def constant(self, *shape):
        return self.tf.constant(noise(*shape))


def describe(name, tf, **modules):
    np.random.seed(0)
    with tf.Graph().as_default():
        bench = Bench(tf, **modules)
        with bench.session:
            CASES[name](bench)
    return bench.rows


@case()
def dense_layers(b):
    layers, x = old("sb.common.tf_layers"), b.constant(4, 5)
    b.measure(
        layers.linear(x, "wide", 7, init_scale=0.5, init_bias=0.3),
        old("bl.a2c.utils").fc(x, "narrow", nh=2),
        layers.mlp(x, [3, 4], layer_norm=True),
        old("sb.common.policies").mlp_extractor(x, [4, {"pi": [3], "vf": [2, 5]}], b.tf.tanh),
    )


@case()
def convolutions(b):
    layers, x, util = old("sb.common.tf_layers"), b.constant(2, 9, 8, 3), old("bl.common.tf_util")
    b.measure(
        layers.conv_to_fc(layers.conv(x, "a", n_filters=4, filter_size=3, stride=2)),
        layers.conv(x, "b", n_filters=2, filter_size=(2, 3), stride=2, pad="SAME", one_dim_bias=True, init_scale=2),
        old("bl.a2c.utils").conv(x, "c", nf=4, rf=2, stride=1, pad="SAME"),
        util.flattenallbut0(util.conv2d(x, 5, "d", (3, 2), (2, 1))),
    )


@case()
def small_helpers(b):
    tf, util, sac = b.tf, old("bl.common.tf_util"), old("sb.sac.policies")
    x, mean, log_std = b.constant(4, 3), tf.constant(noise(3, 4).T / 2), tf.constant(noise(2, 6).reshape(4, 3))
    for axis in (0, 1):
        tf.get_variable(f"normed{axis}", [4, 3], initializer=util.normc_initializer(0.5, axis))
    points = tf.constant([-3.0, -0.5, 0.0, 2.0])
    bent = [util.lrelu(points, 0.1), sac.clip_but_pass_gradient(points)]
    likelihood = sac.gaussian_likelihood(x, mean, log_std)
    squashed = sac.apply_squashing_func(mean, x, likelihood)
    b.measure(bent, [tf.gradients(y, points) for y in bent], likelihood, squashed, sac.gaussian_entropy(log_std))
    b.note(sac.EPS, sac.LOG_STD_MIN, sac.LOG_STD_MAX)


@case(*((library, name) for library in ("sb.common.tf_layers", "bl.a2c.utils") for name in ("lstm", "lnlstm")))
def recurrent(library, name, b):
    util = old(library.replace("tf_layers", "tf_util"))
    steps = util.batch_to_seq(b.constant(6, 4), 2, 3)
    starts = b.tf.constant([0.0, 1, 0, 1, 0, 0])
    outputs, state = getattr(old(library), name)(steps, util.batch_to_seq(starts, 2, 3), b.constant(2, 10), "l", 5, 0.7)
    flat = util.batch_to_seq(starts, 2, 3, flat=True)
    b.measure(util.seq_to_batch(outputs), state, steps, flat, util.seq_to_batch(flat, flat=True))


@case(*SPACES)
def inputs(space, b):
    made = [old("sb.common.input").observation_input(SPACES[space], scale=scale) for scale in (False, True)]
    if space != "binary":
        made.append(old("bl.common.input").observation_input(SPACES[space], 4, "Other"))
    b.rows += [[f"{x.name} {x.dtype.name} {x.shape.as_list()}"] for x, _ in made]
    b.measure([encoded for _, encoded in made], feed={x: samples(SPACES[space]) for x, _ in made})


@case(*((library, space) for library in ("sb", "bl") for space in ACTIONS))
def distribution(library, space, b):
    module, latent = old(library + ".common.distributions"), b.constant(4, 7)
    if library == "sb":
        family = module.make_proba_dist_type(SPACES[space])
        made, *heads = family.proba_distribution_from_latent(latent, b.constant(4, 2), 0.5, 0.1)
        other = family.proba_distribution_from_flat(b.constant(4, *map(int, family.param_shape())))
    else:
        family = module.make_pdtype(SPACES[space])
        made, *heads = family.pdfromlatent(latent, 0.5, 0.1)
        other = family.pdfromflat(b.constant(4, *map(int, family.param_shape())))
    action, flat = family.sample_placeholder([None]), family.param_placeholder([2])
    b.rows += [[f"{x.dtype.name} {x.shape.as_list()}"] for x in (action, flat)]
    scores = [made.neglogp(action), other.logp(action), made.kl(other), other.kl(made), made.entropy()]
    slopes = [b.tf.gradients(score, latent) for score in scores if score is not scores[1]]
    outputs = [heads, made.flatparam(), made.mode(), made.sample(), scores, slopes]
    b.measure(*outputs, feed={action: samples(SPACES[space])})


@case("box", "discrete")
def latent_of_the_heads_size(space, b):
    made, head = old("bl.common.distributions").make_pdtype(SPACES[space]).pdfromlatent(b.constant(4, 3))
    b.measure(head, made.mean, made[1:3].flatparam())


def own_cnn(images, width):
    layers = old("sb.common.tf_layers")
    return layers.linear(layers.conv_to_fc(images[:, ::9, ::9]), "own", width)


OPTIONS = {
    "": {},
    "small": {"layers": [5, 4]},
    "net_arch": {"net_arch": [4, {"pi": [3, 2], "vf": [5]}]},
    "lstm": {"n_lstm": 3, "layers": [5]},
    "lstm_only": {"n_lstm": 3},
    "lstm_arch": {"n_lstm": 3, "net_arch": [4, "lstm", 5, {"pi": [3, 2], "vf": [5]}]},
    "own_cnn": {"cnn_extractor": own_cnn, "width": 3},
    "conv_options": {"one_dim_bias": True},
    "plain": {"dueling": False, "layers": [3]},
}


@case(
    *(("MlpPolicy", "box", actions, "small") for actions in ACTIONS),
    ("MlpPolicy", "discrete", "box", ""),
    ("MlpPolicy", "unbounded", "discrete", "net_arch"),
    *(("CnnPolicy", "image", "discrete", options) for options in ("", "own_cnn", "conv_options")),
    ("MlpLstmPolicy", "box", "box", "lstm"),
    ("MlpLnLstmPolicy", "multi", "discrete", "lstm_arch"),
    ("CnnLstmPolicy", "image", "discrete", "lstm_only"),
    ("CnnLnLstmPolicy", "image", "discrete", "lstm_only"),
)
def actor_critic(name, observations, actions, options, b):
    cls = getattr(old("sb.common.policies"), name)
    cls(b, SPACES[observations], SPACES[actions], 2, 1, 2, **OPTIONS[options])
    policy = cls(b, SPACES[observations], SPACES[actions], 2, 2, 4, reuse=True, **OPTIONS[options])
    given = samples(SPACES[observations]), noise(2, 6), [0, 0, 0, 1]
    b.start()
    b.note(policy.step(*given), policy.step(*given, deterministic=True), policy.value(*given))
    b.note(policy.proba_step(*given), policy.initial_state, policy.is_discrete, policy.recurrent)


OFF_POLICY = [("MlpPolicy", "box", ""), ("LnMlpPolicy", "discrete", "small")]
OFF_POLICY += [("CnnPolicy", "image", "own_cnn"), ("LnCnnPolicy", "image", "small")]


def off_policy(algorithm, name, observations, actions, options, b):
    cls = getattr(old(f"sb.{algorithm}.policies"), name)
    return cls(b, SPACES[observations], SPACES[actions], 1, 1, None, **OPTIONS[options]), samples(SPACES[observations])


@case(*OFF_POLICY, ("MlpPolicy", "box", "plain"), ("LnMlpPolicy", "box", "plain"))
def dqn(name, observations, options, b):
    policy, obs = off_policy("deepq", name, observations, "discrete", options, b)
    b.start()
    b.note(policy.step(obs), policy.step(obs, deterministic=False), policy.proba_step(obs))


@case(*((algorithm, *variant) for algorithm in ("sac", "td3", "ddpg") for variant in OFF_POLICY))
def continuous(algorithm, name, observations, options, b):
    policy, obs = off_policy(algorithm, name, observations, "box", options, b)
    make_critics = policy.make_critic if algorithm == "ddpg" else policy.make_critics
    outputs = [policy.make_actor(), make_critics(action=None if algorithm == "ddpg" else b.constant(4, 3))]
    outputs.append(make_critics(policy.processed_obs, policy.policy, reuse=True))
    if algorithm == "sac":
        outputs.append(policy.entropy)
    actions = {policy.action_ph: noise(4, 3)} if algorithm == "ddpg" else {}
    b.measure(outputs, feed={policy.obs_ph: obs, **actions})
    b.note(policy.step(obs), policy.proba_step(obs))
    if algorithm == "sac":
        b.note(policy.step(obs, deterministic=True))
    if algorithm == "ddpg":
        b.note(policy.value(obs, noise(4, 3)))


NETWORKS = {
    "mlp": {"num_hidden": 5, "layer_norm": True},
    **dict.fromkeys(("cnn", "cnn_small", "impala_cnn_lstm"), {}),
    "conv_only": {"convs": [(3, 4, 2), (2, 3, 3)], "padding": "VALID"},
    "impala_cnn": {},
    **dict.fromkeys(("lstm", "cnn_lstm", "cnn_lnlstm"), {"nlstm": 3}),
}
POLICY_OPTIONS = {
    "shared": {},
    "copy": {"value_network": "copy", "normalize_observations": True},
    "q": {"estimate_q": True},
}


@case(*((name, "shared") for name in NETWORKS), ("mlp", "copy"), ("mlp", "q"))
def openai_policy(name, options, b):
    space = SPACES["box" if name in ("mlp", "lstm") else "image"]
    env = types.SimpleNamespace(observation_space=space, action_space=SPACES["discrete"])
    network = getattr(b.models, name)(**NETWORKS[name])
    policy = old("bl.common.policies").build_policy(env, network, **POLICY_OPTIONS[options])(4, 2, b)
    state = None if policy.initial_state is None else noise(*policy.initial_state.shape)
    b.start()
    b.note(policy.step(samples(space), S=state, M=[0, 0, 0, 1]), policy.initial_state)
    b.note(policy.value(samples(space), S=state, M=[0, 1, 0, 0]))


@case()
def q_functions(b):
    vectors, images = b.constant(4, 3), b.constant(2, 7, 7, 2)
    dueling = b.models_of_q.build_q_func(b.models.mlp(1, 4), [5], layer_norm=True)
    b.measure(
        dueling(vectors, 2, "a"),
        dueling(2 * vectors, 2, "a", reuse=True),
        b.models_of_q.build_q_func(b.models.conv_only([(2, 3, 2)]), dueling=False)(images, 2, "b"),
        b.q_mlp([4, 3], layer_norm=True)(vectors, 2, "c"),
        b.cnn_to_mlp([(2, 3, 2)], [4], dueling=True)(images, 2, "d"),
    )


@case(("mlp", "box", True), ("mlp", "box", False), ("mlp", "multi", True), ("cnn", "discrete", "small"))
@case(("cnn", "box", "large"))
def ppo1(name, actions, option, b):
    policy = types.SimpleNamespace()
    space = SPACES["box" if name == "mlp" else "image"]
    with b.tf.variable_scope("pi"):
        b.ppo1[name](policy, space, SPACES[actions], *((4, 2, option) if name == "mlp" else (option,)))
    util = old("bl.common.tf_util")
    b.measure(policy.pd.flatparam(), policy.vpred, feed={util.get_placeholder_cached("ob"): samples(space)})
    actions, values = policy._act(False, samples(space))
    b.note(values, actions if name == "mlp" else actions.shape)  # The old CNN always sampled.


def record():
    import early_q_models
    import tensorflow as tf
    from baselines.ppo1 import cnn_policy, mlp_policy

    modules = {
        "models": old("bl.common.models"),
        "models_of_q": old("bl.deepq.models"),
        "q_mlp": early_q_models.mlp,
        "cnn_to_mlp": early_q_models.cnn_to_mlp,
        "ppo1": {"mlp": mlp_policy.MlpPolicy._init, "cnn": cnn_policy.CnnPolicy._init},
    }
    lines = ['"{}":{}'.format(name, json.dumps(describe(name, tf, **modules), separators=",:")) for name in CASES]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    record()
