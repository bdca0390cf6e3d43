"""Runs the helpers of whole graphs from fixed weights. The tests run the same cases on this package.

To record them, put pytest and baselines ea25b9e on the old stack's PYTHONPATH, and a copy of its tf_util.py of
December 2017 as early_tf_util.py:

    python graph_cases.py graphs.json
    mpirun -n 2 python graph_cases.py graphs_on_ranks.json
"""

import functools
import importlib
import importlib.util
import json
import sys
import zlib
from types import SimpleNamespace

import numpy as np
from gym import spaces

CASES = {}
COLLECTIVE = ("mpi_adam", "mpi_optimizer", "mpi_statistics")
LIBRARIES = ("baselines", "stable_baselines")
OBSERVATIONS, ACTIONS = spaces.Box(-5, 5, (3,), np.float32), spaces.Discrete(4)
old = importlib.import_module


def case(*variants):
    def add(function):
        for variant in variants or [()]:
            arguments = variant if isinstance(variant, tuple) else (variant,)
            CASES[" ".join([function.__name__, *map(str, arguments)])] = function, arguments
        return function

    return add


def noise(name, *shape):
    return np.random.RandomState(zlib.crc32(name.encode())).normal(size=shape).astype(np.float32)


def rank():
    return old("stable_baselines.common.misc_util").mpi_rank_or_zero()


def start(tf, salt=""):
    """Initialise all variables, and give each weight a value that depends only on its name."""
    tf.global_variables_initializer().run()
    for variable in tf.trainable_variables():
        if variable.shape.dims:
            variable.load(noise(variable.name + salt, *variable.shape.as_list()))


def values(tf):
    """The old graph with parameter noise had one more variable, which nothing read."""
    return {variable.name: variable.eval() for variable in tf.global_variables() if "/cond_" not in variable.name}


def run(tf, name):
    function, arguments = CASES[name]
    with tf.Graph().as_default(), tf.Session():
        tf.set_random_seed(0)
        return json.loads(json.dumps(function(tf, *arguments), default=lambda array: array.tolist()))


@case(*LIBRARIES)
def formulas(tf, library):
    util, a2c = old(f"{library}.common.tf_util"), old("baselines.a2c.utils")
    is_stable = library == "stable_baselines"
    home = util if is_stable else a2c
    x, y = tf.constant(3 * noise("x", 4, 3)), tf.constant(noise("y", 4, 3))
    found = {
        "huber": [util.huber_loss(x), util.huber_loss(x, delta=2.5)],
        "entropy": util.calc_entropy(x) if is_stable else a2c.cat_entropy(x),
        "norm": home.avg_norm(x),
        "explained": home.q_explained_variance(x, y),
        "sum": [home.gradient_add(x, y, x), home.gradient_add(None, y, x), home.gradient_add(x, None, x)],
        "certain sample": home.sample(1e4 * x),
    }
    if is_stable:
        found["mse"] = util.mse(x, y)
    else:
        found["picked"] = a2c.get_by_index(x, tf.constant([2, 0, 1, 2]))
        found["entropy of probabilities"] = a2c.cat_entropy_softmax(tf.nn.softmax(x))
        found["kl"] = old("baselines.acktr.utils").kl_div(tf.abs(x[:, :2]), tf.abs(y[:, :2]), 1)
        found["switch"] = [util.switch(condition, x, y) for condition in (0, True)]
    return tf.get_default_session().run(found)


@case()
def early_formulas(tf):
    util = old("early_tf_util" if importlib.util.find_spec("early_tf_util") else "baselines.common.tf_util")
    x, y = tf.constant(noise("x", 4, 3)), tf.constant(noise("y", 4, 3))
    found = {
        name: [getattr(util, name)(x), getattr(util, name)(x, axis=0), getattr(util, name)(x, axis=1, keepdims=True)]
        for name in ("sum", "mean", "var", "std", "max", "min")
    }
    found["others"] = [
        util.concatenate([x, y], axis=1),
        util.argmax(x),
        util.argmax(x, axis=1),
        util.clip(x, -0.5, 0.2),
        util.l2loss([x, y]),
        util.l2loss([]),
        util.fancy_slice_2d(x, [3, 0], [1, 2]),
        util.lengths_to_mask(tf.constant([1, 3]), 4),
        util.logsigmoid(x),
        util.logit_bernoulli_entropy(x),
        [util.dropout(x, 0.25, phase=phase, mask=y) for phase in (None, True, False)],
    ]
    found = util.eval(found)

    pixels = util.Uint8Input((2,), name="pixels")
    found["bytes"] = util.function([pixels], pixels.get())(pixels=[[0, 51]])
    scale, rows = tf.placeholder(tf.float32, ()), tf.placeholder(tf.float32, [None])
    found["in batches"] = util.mem_friendly_function([scale], [rows], util.sum(scale * rows), 2)(3, np.arange(5))

    class Shifted(util.Module):
        def _call(self, tensor):
            return tensor + tf.get_variable("shift", [3])

    shifted = Shifted("shifted")
    step = util.minimize_and_clip(
        tf.train.GradientDescentOptimizer(1), util.sum(shifted(x) * shifted(y)), shifted.variables, clip_val=0.5
    )
    start(tf)
    step.run()
    found["clipped step"] = values(tf)
    util.set_value(util.scope_vars("shifted")[0], [1, 2, 3])
    found["set"] = values(tf)
    return found


def small_problem(tf):
    matrix, vector = tf.get_variable("matrix", [3, 2]), tf.get_variable("vector", [2])
    unused = tf.get_variable("unused", [2])
    loss = tf.reduce_sum(tf.square(tf.matmul(noise(f"rows of {rank()}", 5, 3), matrix) + vector))
    return loss, [matrix, unused, vector]


@case(*LIBRARIES)
def flat(tf, library):
    util = old(f"{library}.common.tf_util")
    loss, variables = small_problem(tf)
    start(tf)
    found = {
        "gradient": util.flatgrad(loss, variables).eval(),
        "clipped": util.flatgrad(loss, variables[::2], clip_norm=0.5).eval(),
        "weights": util.GetFlat(variables)(),
        "sizes": [util.var_shape(variables[0]), util.numel(variables[0]), util.intprod([2, 5])],
    }
    util.SetFromFlat(variables)(np.arange(10))
    return dict(found, set=values(tf))


@case(("baselines", True), ("stable_baselines", False))
def mpi_adam(tf, library, averages):
    loss, variables = small_problem(tf)
    gradient = old(f"{library}.common.tf_util").flatgrad(loss, variables)
    adam = old(f"{library}.common.mpi_adam").MpiAdam(variables, beta1=0.8, epsilon=1.0, scale_grad_by_procs=averages)
    start(tf, salt=str(rank()))
    adam.sync()
    for _ in range(5):
        adam.update(gradient.eval(), 0.1)
    return values(tf)


@case(None, 1)  # The recording was made with 0.5, which baselines takes for 1.
def mpi_optimizer(tf, grad_clip):
    from mpi4py import MPI

    loss, variables = small_problem(tf)
    optimizer = old("baselines.common.mpi_adam_optimizer").MpiAdamOptimizer(
        MPI.COMM_WORLD, grad_clip, mpi_rank_weight=2 + rank(), learning_rate=0.1, epsilon=1.0
    )
    step = optimizer.apply_gradients(optimizer.compute_gradients(loss, variables))
    start(tf, salt=str(rank()))
    old("baselines.common.mpi_util").sync_from_root(tf.get_default_session(), tf.global_variables())
    for _ in range(5):
        step.run()
    return values(tf)


@case(("baselines", ()), ("stable_baselines", (2, 3)))
def mpi_statistics(tf, library, shape):
    with tf.variable_scope("filter"):
        statistics = old(f"{library}.common.mpi_running_mean_std").RunningMeanStd(shape=shape)
    start(tf)
    found = [statistics.mean.eval(), statistics.std.eval()]
    for batch in (np.full((300, *shape), 0.5), 4 * noise(f"batch of {rank()}", 3 + rank(), *shape)):
        statistics.update(batch)
        found += [statistics.mean.eval(), statistics.std.eval()]
    return {"moments": found, "variables": values(tf), "trainable": len(tf.trainable_variables())}


@case()
def own_statistics(tf):
    statistics = old("baselines.common.running_mean_std").TfRunningMeanStd(shape=(2,), scope="seen")
    for name in "ab":
        statistics.update(noise(name, 5, 2).astype(np.float64))
    return {"moments": [statistics.mean, statistics.var, statistics.count], "variables": values(tf)}


@case()
def episode_rewards(tf):
    written = []
    writer = SimpleNamespace(
        add_summary=lambda summary, step: written.append({summary.value[0].tag: [summary.value[0].simple_value, step]})
    )
    masks = np.array([[0, 1, 0, 1, 0], [0, 0, 0, 0, 0], [1, 0, 0, 1, 1]], bool)
    log = old("stable_baselines.common.tf_util").total_episode_reward_logger
    return {"left": log(np.array([10.0, 20, 30]), noise("rewards", 3, 5), masks, writer, 100), "written": written}


@case()
def runner_and_scheduler(tf):
    class Runner(old("baselines.common.runners").AbstractEnvRunner):
        def run(self):
            return self.obs.dtype.itemsize

    env = SimpleNamespace(num_envs=2, observation_space=OBSERVATIONS, reset=lambda: np.ones((2, 3)))
    runner = Runner(env=env, model=SimpleNamespace(initial_state=7), nsteps=5)
    rate = old("baselines.a2c.utils").Scheduler(v=2.0, nvalues=4, schedule="linear")
    found = {name: value for name, value in vars(runner).items() if name not in ("env", "model")}
    return dict(found, itemsize=runner.run(), rates=[rate.value(), rate.value(), rate.n, rate.v])


def q_function(tf, observations, num_actions, scope, reuse=False):
    with tf.variable_scope(scope, reuse=reuse):
        hidden = tf.contrib.layers.fully_connected(observations, 5, activation_fn=tf.tanh)
        return tf.contrib.layers.fully_connected(hidden, num_actions, activation_fn=None)


def build_dqn(tf, library, **options):
    """`act`, `train`, `update_target` and a function for the Q-values, which are called alike in both libraries."""
    optimizer = tf.train.AdamOptimizer(0.05, epsilon=0.1)
    if library == "baselines":
        make_input = functools.partial(old("baselines.deepq.utils").ObservationInput, OBSERVATIONS)
        act, train, update_target, debug = old("baselines.deepq").build_train(
            make_input, functools.partial(q_function, tf), ACTIONS.n, optimizer, **options
        )
        return act, train, update_target, debug["q_values"]

    class Policy(old("stable_baselines.deepq.policies").DQNPolicy):
        def __init__(self, *args, reuse=False, obs_phs=None):
            super().__init__(*args, reuse=reuse, obs_phs=obs_phs)
            self.q_values = q_function(tf, self.processed_obs, self.n_actions, "model", reuse)
            self._setup_init()

        def step(self, obs):
            return self.sess.run(self.q_values, {self.obs_ph: obs})

        proba_step = step

    act, train, update_target, policy = old("stable_baselines.deepq").build_train(
        Policy, OBSERVATIONS, ACTIONS, optimizer, tf.get_default_session(), **options
    )

    def train_alike(obs, actions, rewards, next_obs, dones, weights):
        summary, td_errors = train(obs, actions, rewards, next_obs, next_obs, dones, weights)
        return [td_errors, {value.tag: value.simple_value for value in tf.Summary.FromString(summary).value}]

    return act, train_alike, update_target, policy.step


@case(*[(library, *options) for library in LIBRARIES for options in ((True, None), (False, 0.1))])
def dqn(tf, library, double_q, clipping):
    act, train, update_target, q_values = build_dqn(
        tf, library, gamma=0.9, double_q=double_q, grad_norm_clipping=clipping
    )
    start(tf)
    observations, next_observations = noise("obs", 6, 3), noise("next obs", 6, 3)
    batch = observations, [0, 1, 2, 3, 1, 0], noise("rewards", 6), next_observations, [0, 1, 0, 0, 1, 0]
    errors = []
    for step in range(4):
        errors.append(train(*batch, np.abs(noise("weights", 6))))
        if step == 1:
            update_target()
    actions = [act(observations), act(observations, stochastic=False, update_eps=0.7), act(observations, False)]
    trainable = sorted(variable.name for variable in tf.trainable_variables())
    return {"errors": errors, "actions": actions, "q": q_values(observations), "values": values(tf), "all": trainable}


@case(*LIBRARIES)
def parameter_noise(tf, library):
    """With a filter that no weight passes, every number is certain."""
    act = build_dqn(tf, library, param_noise=True, param_noise_filter_func=lambda variable: False)[0]
    start(tf)
    observations = noise("obs", 6, 3)
    settings = [variable for variable in tf.global_variables() if "param_noise" in variable.name]
    keep = {"reset": False, "update_param_noise_threshold": -1, "update_param_noise_scale": False}
    actions = [act(observations, **keep), act(observations, stochastic=False, **keep), act(observations)]
    found = {"actions": actions, "settings": [[variable.eval() for variable in settings]]}
    # The old graph's updates raced each other, so each call here changes one thing.
    for change in ({"reset": True}, {"update_param_noise_threshold": 1e3}, *[{"update_param_noise_scale": True}] * 2):
        act(observations, **dict(keep, **change))
        found["settings"].append([variable.eval() for variable in settings])
    return dict(found, after=act(observations, **keep), values=values(tf))


def main(path):
    import tensorflow as tf
    from mpi4py import MPI

    names = [name for name in CASES if MPI.COMM_WORLD.size == 1 or name.startswith(COLLECTIVE)]
    results = MPI.COMM_WORLD.gather({name: run(tf, name) for name in names})
    if results:
        with open(path, "w") as file:
            print(json.dumps(results, separators=(",", ":")), file=file)


if __name__ == "__main__":
    main(sys.argv[1])
