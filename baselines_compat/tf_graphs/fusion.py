"""Runs of nodes as single calls on the parameters themselves.

That is faster, and K-FAC knows a layer by the identity of the parameters that torch's functions are given.
"""

import functools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from baselines_compat.networks import patches, products
from baselines_compat.tf_graphs.data import Graph, Layout, Node
from baselines_compat.tf_graphs.operations import OPERATIONS
from baselines_compat.tf_graphs.operations.convolutions import Window, convolve
from baselines_compat.tf_graphs.operations.operation import TORCH_DTYPES, Ints

_SUMS = {"Add", "AddV2", "BiasAdd"}
_ACTIVATIONS = {"Relu", "Relu6", "LeakyRelu", "Elu", "Selu", "Tanh", "Sigmoid", "Softplus"}
# Each in place, with the number that changes nothing.
_SCALINGS: dict[str, tuple[Callable[[Tensor, float], Tensor], float]] = {
    "Add": (Tensor.add_, 0),
    "AddV2": (Tensor.add_, 0),
    "Sub": (Tensor.sub_, 0),
    "Mul": (Tensor.mul_, 1),
    "RealDiv": (Tensor.div_, 1),
}


class Raw(NamedTuple):
    """An input or a variable, as the caller gives it."""

    tensor: str


class Call(NamedTuple):
    function: Callable[..., Tensor]
    inputs: tuple[str | Raw, ...]


class _Layer(NamedTuple):
    source: str
    window: Window | None  # A dense layer has none.
    weight: str
    bias: str | None = None

    def call(self) -> Call:
        function: Any = products.linear if self.window is None else functools.partial(convolve, self.window)
        return Call(function, (self.source, Raw(self.weight), *([Raw(self.bias)] if self.bias else [])))


class _Vector(NamedTuple):
    """A variable that is stored with one axis, and the shape in which a node sees it."""

    name: str
    shape: Ints


class _Frames(NamedTuple):
    """An input of images, scaled and then convolved, which `patches` can do if it comes as bytes."""

    source: str
    dtype: str
    scalings: tuple[tuple[Callable[[Tensor, float], Tensor], float], ...] = ()
    layers: tuple[tuple[_Layer, Callable[[Tensor], Tensor]], ...] = ()

    def call(self) -> Call:
        names = [name for layer, _ in self.layers for name in (layer.weight, layer.bias) if name]
        return Call(self._run, (Raw(self.source), *map(Raw, names)))

    def _scale(self, x: Tensor) -> Tensor:
        x = x.to(TORCH_DTYPES[self.dtype]).to(torch.float32, copy=bool(self.scalings))
        for function, number in self.scalings:
            function(x, number)
        return x

    def _run(self, images: Tensor, *parameters: Tensor) -> Tensor:
        given = iter(parameters)
        layers = [
            patches.Layer(next(given), next(given) if layer.bias else None, layer.window.strides[0], activation)
            for layer, activation in self.layers
            if layer.window
        ]
        x, done = patches.convolve_bytes(images, self._scale, layers)
        x = x.permute(0, 3, 1, 2)
        for weight, bias, stride, activation in layers[done:]:
            x = activation(functional.conv2d(x, weight, bias, stride))
        return x.permute(0, 2, 3, 1)


def choose_layouts(nodes: Sequence[Node], shapes: dict[str, Ints]) -> dict[str, Layout]:
    """The layouts in which the most can be fused."""
    kernels = {node.inputs[1] for node in nodes if _is_layer(node)}
    vectors = {name for name, shape in shapes.items() if len(shape) > 1 and max(shape) == math.prod(shape)}
    return {name: "kernel" if name in kernels else "flat" if name in vectors else "same" for name in shapes}


def _is_layer(node: Node) -> bool:
    return node.operation == "Conv2D" or (node.operation == "MatMul" and not any(node.attributes.values()))


class Fusion:
    """Show it the nodes in order. A call stands for its node and for any before it that nothing else uses."""

    def __init__(
        self, graph: Graph, nodes: Sequence[Node], outputs: Sequence[str], constant: Callable[[str], Tensor | None]
    ) -> None:
        self._variables = graph.variables
        self._constant = constant
        self._uses = Counter([*outputs, *(tensor for node in nodes for tensor in node.inputs)])
        self._loops = {tensor: node.loop for node in nodes for tensor in node.tensors}
        self._shapes = {source.tensor: source.shape for source in graph.inputs.values()}
        self._layers: dict[str, _Layer] = {}
        self._vectors = {
            name: _Vector(name, variable.shape)
            for name, variable in graph.variables.items()
            if variable.layout == "flat" or len(variable.shape) == 1
        }
        self._frames = {
            tensor: _Frames(tensor, dtype) for tensor, dtype, shape in graph.inputs.values() if len(shape or ()) == 4
        }

    def call_for(self, node: Node) -> Call | None:
        tensor = node.tensors[0]
        if vector := self._reshaped(node):
            self._vectors[tensor] = vector
        elif layer := self._layer(node) or self._biased(node):
            self._layers[tensor] = layer
            return layer.call()
        elif frames := self._scaled(node) or self._convolved(node):
            self._frames[tensor] = frames
            return frames.call() if frames.layers else None
        return self._with_vector(node)

    def _own_layer(self, node: Node, tensor: str) -> _Layer | None:
        return self._layers.get(tensor) if self._uses[tensor] == 1 and self._loops.get(tensor) == node.loop else None

    def _reshaped(self, node: Node) -> _Vector | None:
        if node.operation != "Reshape" or node.inputs[0] not in self._vectors:
            return None
        name, shape = self._vectors[node.inputs[0]]
        sizes = self._constant(node.inputs[1])
        if sizes is None:
            return None
        return _Vector(name, tuple(torch.empty(shape, device="meta").reshape(sizes.tolist()).shape))

    def _layer(self, node: Node) -> _Layer | None:
        if not _is_layer(node):
            return None
        source, weight = node.inputs
        if weight not in self._variables or self._variables[weight].layout != "kernel":
            return None
        return _Layer(source, Window.of(**node.attributes) if node.operation == "Conv2D" else None, weight)

    def _biased(self, node: Node) -> _Layer | None:
        if node.operation not in _SUMS:
            return None
        for product, bias in (node.inputs, node.inputs[::-1]):
            layer = self._own_layer(node, product)
            if layer and not layer.bias and bias in self._vectors:
                name, shape = self._vectors[bias]
                width = self._variables[layer.weight].shape[-1]
                if node.attributes.get("data_format") == "NCHW" and layer.window:
                    shape = (*shape, 1, 1)
                if _is_bias(shape, width, layer.window):
                    return layer._replace(bias=name)
        return None

    def _with_vector(self, node: Node) -> Call | None:
        """A shift or a gain along the last axis, with the parameter second, where K-FAC looks for it."""
        if node.operation not in ("Add", "AddV2", "Sub", "Mul"):
            return None
        for place in (0,) if node.operation == "Sub" else (1, 0):
            vector = self._vectors.get(node.inputs[place])
            if vector and vector.shape and vector.shape[-1] == math.prod(vector.shape):
                functions: dict[str, Callable[[Tensor, Tensor], Tensor]] = {"Mul": torch.mul, "Sub": _subtract_from}
                function = functions.get(node.operation, torch.add)
                inputs = node.inputs[1 - place], Raw(vector.name)
                return Call(functools.partial(_broadcast, function, len(vector.shape)), inputs)
        return None

    def _scaled(self, node: Node) -> _Frames | None:
        if node.operation == "Cast" and node.attributes["DstT"] == "float32":
            frames = self._frames.get(node.inputs[0])
            return frames if frames and not frames.layers else None
        if node.operation not in _SCALINGS:
            return None
        function, neutral = _SCALINGS[node.operation]
        for images, other in (
            [node.inputs] if node.operation in ("Sub", "RealDiv") else [node.inputs, node.inputs[::-1]]
        ):
            frames = self._frames.get(images)
            if frames and not frames.layers and (number := self._uniform(other, frames)) is not None:
                return frames if number == neutral else frames._replace(scalings=(*frames.scalings, (function, number)))
        return None

    def _uniform(self, tensor: str, frames: _Frames) -> float | None:
        """The one number in a constant that broadcasts to the frames."""
        value = self._constant(tensor)
        if value is None or value.dtype != torch.float32 or value.ndim > 4 or not value.numel():
            return None
        sizes = zip(reversed(value.shape), reversed(self._shapes[frames.source] or ()), strict=False)
        fits = all(size in (1, wanted) for size, wanted in sizes)
        return value.min().item() if fits and value.min() == value.max() else None

    def _convolved(self, node: Node) -> _Frames | None:
        layer = self._own_layer(node, node.inputs[0]) if node.operation in _ACTIVATIONS else None
        if not layer or not layer.window or layer.source not in self._frames:
            return None
        frames = self._frames[layer.source]
        kernel = self._variables[layer.weight]
        height, width, channels, _ = kernel.shape
        if frames.layers:
            has_all_channels = channels == self._variables[frames.layers[-1][0].weight].shape[-1]
        else:
            has_all_channels = channels == (self._shapes[frames.source] or ())[-1]
        is_plain = layer.window == Window("NHWC", "VALID", layer.window.strides[:1] * 2, (1, 1), ())
        is_shared = frames.layers and self._uses[layer.source] > 1
        if is_shared or not (is_plain and has_all_channels and height == width and kernel.dtype == "float32"):
            return None
        activation = functools.partial(OPERATIONS[node.operation].function, **node.attributes)
        return frames._replace(
            layers=(*frames.layers, (layer, Tensor.relu_ if node.operation == "Relu" else activation))
        )


def _is_bias(shape: Ints, width: int, window: Window | None) -> bool:
    full = (1, width) if window is None else (1, 1, 1, width) if window.data_format == "NHWC" else (1, width, 1, 1)
    return (1,) * (len(full) - len(shape)) + shape == full


def _subtract_from(x: Tensor, vector: Tensor) -> Tensor:
    return torch.add(-x, vector)


def _broadcast(function: Callable[[Tensor, Tensor], Tensor], rank: int, x: Tensor, vector: Tensor) -> Tensor:
    return function(x if x.ndim >= rank else x[(None,) * (rank - x.ndim)], vector)
