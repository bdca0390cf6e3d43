"""Run with the old stack's Python, in this folder, to write `trainings.npz`."""

import collections
import contextlib

import cases
import numpy as np
import tensorflow as tf
from stable_baselines.common.mpi_adam import MpiAdam

apply_gradients, mpi_update, session_run = tf.train.Optimizer.apply_gradients, MpiAdam.update, tf.Session.run
random_normal = tf.random_normal
steps, seen = {}, collections.defaultdict(list)


def noting_apply(self, pairs, *args, **kwargs):
    pairs = list(pairs)
    step = apply_gradients(self, pairs, *args, **kwargs)
    steps[step] = {variable.name: gradient for gradient, variable in pairs if gradient is not None}
    return step


def noting_update(self, flat, learning_rate):
    ends = np.cumsum([np.prod(variable.shape.as_list()) for variable in self.var_list])
    for variable, gradient in zip(self.var_list, np.split(flat, ends[:-1])):
        seen["gradient " + variable.name].append(cases.some(gradient))
    mpi_update(self, flat, learning_rate)


def noting_run(self, fetches, feed_dict=None, **options):
    asked = [fetch for fetch in tf.nest.flatten(fetches) if isinstance(fetch, tf.Operation)]
    # TensorFlow may apply one update while it works out another's loss, so values are read before any.
    tensors = [fetch for fetch in tf.nest.flatten(fetches) if isinstance(fetch, tf.Tensor)]
    tensors = [tensor for tensor in tensors if tensor.op.type != "Assign"]
    before = session_run(self, tensors, feed_dict) if asked else []
    read = dict(zip(tensors, before))
    for step in set(steps) & set(asked + [inner for fetch in asked for inner in fetch.control_inputs]):
        for name, gradient in session_run(self, steps[step], feed_dict).items():
            seen["gradient " + name].append(cases.some(gradient))
            read[steps[step][name]] = gradient
    results = session_run(self, fetches, {**(feed_dict or {}), **read}, **options)
    for value in (before or tf.nest.flatten(results)) + list((feed_dict or {}).values()):
        value = np.squeeze(value)
        if value.dtype.kind == "f" and value.ndim == 0 and feed_dict:
            seen["numbers"].append(value)
        elif value.dtype.kind == "f" and value.ndim == 1 and len(value) >= 10:
            seen["vectors {}".format(len(value))].append(np.sort(value))
    return results


def fixed_normal(shape, stddev=1.0, **options):
    return stddev * tf.constant(cases.noise())[: shape[0]]


def main():
    tf.train.Optimizer.apply_gradients, MpiAdam.update, tf.Session.run = noting_apply, noting_update, noting_run
    tf.control_dependencies = lambda steps: contextlib.ExitStack()  # Or reading a gradient would apply another.
    recorded = {}
    for name in cases.CASES:
        tf.random_normal = fixed_normal if name.startswith(("SAC", "TD3")) else random_normal
        model, envs, train = cases.prepare(name)
        seen.clear()
        buffer = train()
        own = dict(seen, actions=np.stack([env.actions for env in envs], 1))
        own["priorities"] = buffer.priorities if buffer else []
        own.update(("weight " + key, cases.some(array)) for key, array in model.get_parameters().items())
        own["names"] = list(model.get_parameters())
        recorded.update(("{}|{}".format(name, key), np.array(value)) for key, value in own.items())
    np.savez_compressed("trainings.npz", **recorded)


if __name__ == "__main__":
    main()
