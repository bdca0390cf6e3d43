"""Building a graph, and running it both ways."""

import numpy as np
import torch

from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.to_torch.translation import check, translate
from baselines_compat.tf_graphs import storage
from baselines_compat.tf_graphs.program import Program, parameter


class Pair:
    """A TensorFlow graph and its translation. Arrays become placeholders with any batch size, or variables."""

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        self.inputs = {}
        self.feeds = {}

    def feed(self, array, batch=True):
        array = np.asarray(array)
        name = f"input{len(self.inputs)}"
        shape = (None, *array.shape[1:]) if batch and array.ndim else array.shape
        self.inputs[name] = tf.placeholder(array.dtype, shape)
        self.feeds[name] = array
        return self.inputs[name]

    def normal(self, *shape, batch=True):
        return self.feed(self.rng.normal(size=shape).astype(np.float32), batch)

    def variable(self, *shape, scale=0.5):
        value = (scale * self.rng.normal(size=shape)).astype(np.float32)
        return tf.Variable(value, use_resource=bool(self.rng.integers(2)))

    def build(self, outputs, known=None):
        self.outputs = {f"output{place}": tensor for place, tensor in enumerate(tf.nest.flatten(outputs))}
        self.graph = storage.from_json(storage.to_json(translate(self.inputs, self.outputs, known)))
        # Optimising a graph takes longer than running it once.
        config = tf.ConfigProto()
        config.graph_options.rewrite_options.disable_meta_optimizer = True
        config.graph_options.optimizer_options.opt_level = tf.OptimizerOptions.L0
        self.session = tf.Session(config=config)
        self.session.run(tf.global_variables_initializer())
        self.old = {variable.name: variable for variable in tf.global_variables()}
        values = self.session.run({name: self.old[name] for name in self.graph.variables})
        self.parameters = {name: parameter(self.graph.variables[name], value) for name, value in values.items()}
        self.program = Program(self.graph, list(self.outputs))
        return self

    def check(self):
        check(self.graph, self.session, self.inputs, self.outputs, self.feeds, self.parameters)

    def tensors(self):
        return {name: torch.tensor(array, requires_grad=array.dtype.kind == "f") for name, array in self.feeds.items()}

    def run(self):
        return self.program(self.tensors(), self.parameters)

    def differences(self, gradients=True):
        """The largest difference in any output, and in any gradient, as a share of that tensor's scale."""
        tensors = self.tensors()
        ours = self.program(tensors, self.parameters)
        theirs = list(self.outputs.values())
        leaves = [(self.inputs[name], tensor, None) for name, tensor in tensors.items()]
        leaves += [(self.old[name], value, self.graph.variables[name]) for name, value in self.parameters.items()]
        leaves = [leaf for leaf in leaves if leaf[1].requires_grad and gradients]
        floats = [place for place, output in enumerate(ours) if output.is_floating_point()]
        weights = {place: np.float32(self.rng.normal(size=ours[place].shape)) for place in floats}
        slopes = [None] * len(leaves)
        if floats and leaves:
            slopes = tf.gradients([theirs[i] for i in floats], [leaf[0] for leaf in leaves], list(weights.values()))
        loss = sum((ours[place] * torch.tensor(weights[place])).sum() for place in floats)
        if getattr(loss, "requires_grad", False):
            loss.backward()
        slopes = [tf.zeros([]) if slope is None else tf.convert_to_tensor(slope) for slope in slopes]
        feeds = {self.inputs[name]: array for name, array in self.feeds.items()}
        expected, expected_slopes = self.session.run([theirs, slopes], feeds)
        self.values = [_distance(found.detach().numpy(), value) for found, value in zip(ours, expected, strict=True)]
        self.slopes = {}
        for (source, leaf, variable), slope in zip(leaves, expected_slopes, strict=True):
            found = (torch.zeros_like(leaf) if leaf.grad is None else leaf.grad).numpy()
            found = variable.old_view(found) if variable else found
            self.slopes[source.name] = _distance(found, np.broadcast_to(slope, found.shape))
        return max(self.values), max(self.slopes.values(), default=0)


def _distance(found, expected):
    if (found.shape, found.dtype) != (expected.shape, expected.dtype):
        return np.inf
    error = np.abs(found.astype(float) - expected).max(initial=0) / np.abs(expected.astype(float)).max(initial=1)
    return np.inf if np.isnan(error) else error
