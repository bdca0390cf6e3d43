"""Small training loops. As a program, this prints what each gives when it runs plainly, and when it is resumed.

A case builds its objects and returns a function that takes one turn, and which is all that a checkpoint starts from.
"""

import contextlib
import hashlib
import json
import random
import sys
import tempfile
from types import SimpleNamespace

import numpy as np

from baselines_compat.checkpoints.objects.tracker import Tracker
from baselines_compat.legacy.tensorflow import api, imports, mpi_adam, resume, tf_util, variables
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.keras_patches import first_values
from baselines_compat.legacy.tensorflow.sessions import get_session, initialize

TURNS = 5


def batch(width=3):
    return np.random.randn(np.random.randint(2, 9), width).astype(np.float32)


def opened():
    sess = tf.Session()
    sess.run([tf.global_variables_initializer(), tf.local_variables_initializer()])
    return sess


def every_draw():
    x = tf.placeholder(tf.float32, [None, 3])
    size = tf.shape(x)[0]
    draws = [
        tf.random_normal(tf.shape(x)),
        tf.random_normal([5], dtype=tf.float64, seed=3),
        tf.random_uniform([size], dtype=tf.float16),
        tf.random_uniform([size], 0, 7, tf.int64),
        tf.truncated_normal([size, 2]),
        tf.multinomial(x, size),
        tf.multinomial(tf.cast(x, tf.float64), 1),
        tf.random_shuffle(x),
        tf.random_shuffle(tf.strings.as_string(x[:, 0])),
        tf.random_gamma([2], tf.abs(x)),
        tf.random_poisson(tf.abs(x), [2]),
        tf.nn.dropout(x, rate=0.5),
        tf.distributions.Beta(2.0, 3.0).sample(size),
    ]
    sess = opened()
    return lambda: [
        sess.run(draws, {x: batch()}),
        sess.run(draws[0], {x: batch()}),
        sess.run(draws[0], {draws[0]: batch()}),
    ]


def draws_in_branches_and_loops():
    count = tf.placeholder(tf.int32, ())
    branch = tf.cond(count > 2, lambda: tf.random_normal([count]), lambda: tf.random_uniform([2]))
    _, total = tf.while_loop(lambda i, _: i < count, lambda i, x: (i + 1, x + tf.random_normal([2])), [0, tf.zeros(2)])
    noise = tf.random_normal([2])
    sess = opened()
    sess.graph.finalize()
    return lambda: [sess.run([branch, total], {count: np.random.randint(6)}), sess.make_callable(noise)()]


def variables_of_every_sort():
    x = tf.placeholder(tf.float32, [None, 3])
    y = tf.layers.batch_normalization(tf.layers.dense(x, 4), training=True)
    hidden = tf.Variable(0, False, collections=[], use_resource=True)
    text = tf.Variable("a", False)
    never_set = tf.Variable(0.0, False, collections=[])
    mean = tf.metrics.mean(y)[1]
    optimizer = tf.train.AdamOptimizer(0.1)
    step = optimizer.minimize(tf.reduce_sum(y**3), tf.train.get_or_create_global_step())
    average = tf.train.ExponentialMovingAverage(0.9)
    updates = [step, average.apply(tf.trainable_variables()), hidden.assign_add(1), text.assign(text + "b")]
    normal = tf.distributions.Normal(y, 1.0)
    sample = normal.sample()
    kept = [optimizer, average, never_set, normal, tf.train.Saver(), tf.ConfigProto(), tf.get_variable_scope(), x.shape]
    kept += [tf.glorot_uniform_initializer(), tf.nn.rnn_cell.BasicLSTMCell(2), tf.float32, tf.get_default_graph()]
    sess = opened()
    sess.run(hidden.initializer)

    def turn():
        seen = sess.run([mean, sample], {x: batch()})
        sess.run(updates + tf.get_collection(tf.GraphKeys.UPDATE_OPS), {x: batch()})
        return [seen, sess.run([*tf.global_variables(), hidden]), len(kept)]

    return turn


def graph_that_grows():
    weight = tf.Variable(1.0)
    sess = opened()

    def turn():
        noise = tf.keras.layers.Activation("tanh")(tf.random_normal(()))
        return [sess.run(weight.assign(weight + noise)), noise.name, noise.op.inputs[0].name]

    return turn


def saving_and_logging():
    from absl import flags

    settings = flags.FlagValues()
    flags.DEFINE_integer("step", 0, "", flag_values=settings)
    settings([""])
    weight = tf.Variable(0.0)
    sess, saver, writer = opened(), tf.train.Saver(max_to_keep=2), tf.summary.FileWriter("events")
    holder = SimpleNamespace(summary=tf.Summary())

    def turn():
        settings.step += 1
        holder.summary.value.add(tag="step", simple_value=settings.step)
        writer.add_summary(holder.summary)
        writer.add_summary(sess.run(tf.summary.scalar("weight", weight)))
        saver.save(sess, "saved/model", settings.step)
        tf.saved_model.simple_save(sess, tempfile.mkdtemp(dir="."), {"x": weight.value()}, {"y": weight.value()})
        return [saver.last_checkpoints, len(holder.summary.value)]

    return turn


def py_func():
    calls = [0]

    def count():
        calls[0] += 1
        return np.int64(calls[0])

    counted, sess = tf.py_func(count, [], tf.int64), opened()
    return lambda: sess.run(counted)


def baselines_helpers():
    x = tf_util.get_placeholder("x", tf.float32, [None, 3])
    loss = tf.reduce_sum(tf.square(tf.layers.dense(x, 2) + tf.random_normal([2])))
    gradient = tf_util.function([x], variables.flatgrad(loss, tf.trainable_variables()))
    adam = mpi_adam.MpiAdam(tf.trainable_variables())
    get_session()

    def turn():
        initialize()
        adam.update(gradient(batch()), 0.1)
        return adam.getflat()

    return turn


def network(optimizer, dropout=0.5, **first):
    layers = tf.keras.layers
    dense = layers.Dense(4, "tanh", kernel_regularizer=tf.keras.regularizers.l2(0.1), **first)
    model = tf.keras.Sequential([dense, layers.BatchNormalization(), layers.Dropout(dropout), layers.Dense(3)])
    model.compile(optimizer, "mse", ["mae"])
    return model


def keras_models():
    first, second = network(tf.keras.optimizers.Adam(0.1), input_dim=3), network("rmsprop", input_dim=3)
    agent = SimpleNamespace(history=None)

    def turn():
        x = batch()
        second.train_on_batch(x, first.predict(x), sample_weight=np.abs(x[:, 0]))
        second.train_on_batch(x, x)
        tf.keras.backend.set_value(first.optimizer.lr, tf.keras.backend.get_value(first.optimizer.lr) * 0.9)
        before = agent.history and agent.history.history["loss"]
        agent.history = first.fit(x, second.predict(x), verbose=0)
        return [before, first.get_weights(), second.get_weights(), random.random()]

    return turn


def keras_built_at_first_use():
    class Counting(tf.keras.layers.Layer):
        def __init__(self):
            super().__init__()
            self._calls, self.seen, self.table = 0, [], {}
            self.fresh, self.last = ([], {}), []

    model, layer = network(tf.train.AdamOptimizer(0.1)), Counting()
    model.added = 0

    def turn():
        x = batch()
        layer._calls += 1
        layer.seen.append(layer._calls)
        layer.table[str(layer._calls)] = 1
        model.added += 1
        before = [list(layer.fresh[0]), dict(layer.fresh[1]), list(layer.last)]
        layer.fresh, layer.last = ([layer._calls], {"a": layer._calls}), [layer._calls]
        model.train_on_batch(x, x)
        return [model.get_weights(), layer._calls, list(layer.seen), list(layer.table), model.added, before]

    return turn


def keras_callbacks_and_functions():
    backend, callbacks = tf.keras.backend, tf.keras.callbacks
    model = network("adam", input_dim=3)
    updates = tf.keras.optimizers.RMSprop().get_updates(backend.sum(model.output**2), model.trainable_weights)
    train = backend.function([model.input], [model.output], updates)
    watchers = [callbacks.TensorBoard("board", profile_batch=0), callbacks.ReduceLROnPlateau("loss", patience=0)]
    watchers += [callbacks.ModelCheckpoint("best.h5", "loss", save_best_only=True), callbacks.EarlyStopping("loss")]

    def turn():
        x = batch()
        model.fit(x, x, epochs=2, verbose=0, callbacks=watchers)
        return [train([x]), model.evaluate(x, x, verbose=0), watchers[2].best]

    return turn


def keras_of_its_own_package():
    keras = imports.for_script("keras")

    class Heavy(keras.optimizers.Optimizer):
        def get_updates(self, loss, params):
            self.weights = [keras.backend.zeros(weight.shape) for weight in params]
            speeds = [0.9 * old + new for old, new in zip(self.weights, self.get_gradients(loss, params), strict=True)]
            moved = [weight - 0.01 * speed for weight, speed in zip(params, speeds, strict=True)]
            self.speeds = speeds
            self.updates = list(zip(self.weights + params, speeds + moved, strict=True))
            return self.updates

    late, early = keras.Sequential([keras.layers.Dense(3)]), keras.Sequential([keras.layers.Dense(3, input_dim=3)])
    late.compile("adadelta", "mse")
    early.compile(Heavy(), "mse")
    updates = keras.optimizers.Adam(clipnorm=1).get_updates(early.trainable_weights, [], tf.reduce_sum(early.output))
    train = keras.backend.function([early.input], [], updates)

    def turn():
        x = batch()
        return [train([x]), late.train_on_batch(x, x), early.train_on_batch(x, x), np.random.rand()]

    return turn


def monitored_session():
    layer = tf.make_template("layer", lambda x: tf.layers.dense(x, 2))
    loss = tf.reduce_sum(layer(tf.random_normal([2, 3])))
    step = tf.train.AdamOptimizer().minimize(loss, tf.train.get_or_create_global_step())
    sess = tf.train.MonitoredTrainingSession(hooks=[tf.train.StopAtStepHook(99)])
    return lambda: [sess.run([step, loss])[0], sess.run(loss), sess.should_stop(), layer.name]


def graph_per_turn():
    def turn():
        with tf.Graph().as_default(), tf.Session() as sess:
            return sess.run(tf.random_normal([2], seed=np.random.randint(99)))

    return turn


def reset_after_each_turn():
    def turn():
        weight = tf.Variable(tf.random_normal([2]))
        value = opened().run(weight)
        tf.reset_default_graph()
        tf.set_random_seed(np.random.randint(99))
        return value

    return turn


def session_per_turn():
    noise, holder = tf.random_normal([2]), SimpleNamespace(sess=opened())

    def turn():
        value = holder.sess.run(noise)
        holder.sess.close()
        holder.sess = opened()
        return [value, holder.sess.run(noise)]

    return turn


def eager_tape():
    class Net(tf.keras.Model):
        def __init__(self):
            super().__init__()
            self.inner = [tf.keras.layers.Dense(4), tf.keras.layers.GRU(3)]
            self.drop, self.shift = tf.keras.layers.Dropout(0.5), tf.ones(4)

        def call(self, x):
            return self.inner[1](self.drop(self.inner[0](x) + self.shift, training=True)[:, None])

    net, scale = Net(), tf.Variable(1.0)
    optimizers = [tf.train.AdamOptimizer(0.1), tf.keras.optimizers.Adam(0.1)]
    holder = SimpleNamespace(last=tf.zeros(3))

    def turn():
        for optimizer in optimizers:
            with tf.GradientTape() as tape:
                y = net(batch()) * scale + tf.random_normal([3]) + tf.random_uniform([3], seed=1) + holder.last
                loss = tf.reduce_sum(y**2)
            weights = [scale, *net.trainable_variables]
            optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
        holder.last = y[0]
        net.drop.rate *= 0.5
        return [y.numpy(), tf.multinomial(y, 5, seed=2).numpy(), tf.random_shuffle(y, seed=2).numpy()]

    return turn


def eager_fit():
    model = network(tf.keras.optimizers.Adam(0.1), dropout=0, input_dim=3)

    def turn():
        x = batch()
        model.fit(x, model.predict(x, verbose=0) + 1, verbose=0)
        return model.get_weights()

    return turn


def lost_variables():
    return lambda: tf.Variable(0.0).name


def lost_graph():
    def turn():
        tf.reset_default_graph()
        return tf.Variable(0.0).name

    return turn


def lost_tensor():
    holder = SimpleNamespace(total=tf.constant(0))
    return lambda: setattr(holder, "total", holder.total + 1)


def lost_iterator():
    item, sess = tf.data.make_one_shot_iterator(tf.data.Dataset.range(9)).get_next(), opened()
    return lambda: sess.run(item)


def lost_draw_that_waits():
    shape = tf.constant([1])
    with tf.control_dependencies([tf.no_op()]):
        noise = tf.random_normal(shape)
    sess = opened()
    return lambda: sess.run(noise)


def lost_compilation():
    model = network("sgd", input_dim=3)
    return lambda: model.compile("sgd", "mae")


def eager_lost_function():
    draw = tf.function(lambda: tf.random_normal([1]))
    return lambda: draw().numpy()


def eager_lost_iterator():
    items = iter(tf.data.Dataset.range(9))
    return lambda: next(items).numpy()


def iterator_used_before():
    item, sess = tf.data.make_one_shot_iterator(tf.data.Dataset.range(9)).get_next(), opened()
    sess.run(item)
    return lambda: sess.run(item + 1, {item: 1})


EXACT = [every_draw, draws_in_branches_and_loops, variables_of_every_sort, graph_that_grows, saving_and_logging]
EXACT += [py_func, baselines_helpers, graph_per_turn, reset_after_each_turn, session_per_turn, iterator_used_before]
EXACT += [keras_models, keras_built_at_first_use, keras_callbacks_and_functions, monitored_session]
EXACT += [keras_of_its_own_package, eager_tape, eager_fit]
LOST = [lost_variables, lost_graph, lost_tensor, lost_iterator, lost_draw_that_waits, lost_compilation]
LOST += [eager_lost_function, eager_lost_iterator]


@contextlib.contextmanager
def started(case):
    from tensorflow.python.eager import context

    first_values.is_wanted = False

    tf.keras.backend.clear_session()
    with context.eager_mode() if case.__name__.startswith("eager") else contextlib.nullcontext():
        random.seed(0)
        np.random.seed(0)
        tf.set_random_seed(1)
        yield case()
    while session := tf.get_default_session():
        session.close()


def digests(turn, count):
    results = [tf.nest.flatten(turn()) for _ in range(count)]
    texts = [repr([np.asarray(part).tolist() for part in result]) for result in results]
    return [hashlib.sha1(text.encode()).hexdigest()[:8] for text in texts]


def stopped(case, state, turns):
    """What some turns give after a restore, with the checkpoint that follows them, and the losses."""
    with started(case) as turn:
        tracker = Tracker({"turn": turn})
        told = [] if state is None else [*tracker.compare(state), *tracker.restore(state)]
        results = digests(turn, turns)
        state, losses = tracker.capture()
    return results, state, [one.description for one in told + losses]


def main(names):
    api.load()
    report = {}
    for case in EXACT:
        if not names or case.__name__ in names:
            with started(case) as turn:
                report[case.__name__] = {"plain": digests(turn, TURNS), "resumed": [], "losses": []}
    resume.begin()
    for case in EXACT + LOST:
        if not names or case.__name__ in names:
            found, state = report.setdefault(case.__name__, {"resumed": [], "losses": []}), None
            for turns in (2, 1, TURNS - 3) if case in EXACT else (1,):
                results, state, losses = stopped(case, state, turns)
                found["resumed"] += results
                found["losses"] += losses
    print(json.dumps(report))


if __name__ == "__main__":
    main(sys.argv[1:])
