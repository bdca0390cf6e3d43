"""The layers whose positional arguments the package `keras` read in its own way, and Keras 1's `merge`."""

from typing import Any

from baselines_compat.legacy.tensorflow import api
from baselines_compat.support import notices
from baselines_compat.support.errors import UserError

layers = api.load().keras.layers
# Keras 2.2 refused three numbers beside one of these, so such a call is from a later Keras, and gives the strides.
_OF_KERAS_2 = {"padding", "data_format"}
_MERGES = {"sum": layers.add, "mul": layers.multiply, "ave": layers.average, "max": layers.maximum}


class _Variant(type):
    """A model that was loaded or cloned has the stock layers, which count as these."""

    def __instancecheck__(cls: Any, layer: object) -> bool:
        return isinstance(layer, cls.__base__) if cls.__module__ == __name__ else super().__instancecheck__(layer)


def _with_sides(stock: Any, rank: int) -> type:
    def build(layer: Any, *args: Any, **keywords: Any) -> None:
        sides = args[1:]
        if len(sides) == rank and all(isinstance(side, int) for side in sides) and not _OF_KERAS_2 & keywords.keys():
            notices.say_once(
                f"keras.layers.{stock.__name__}{args} has a kernel of {sides}, as until Keras 2.3. "
                "To give strides, name them."
            )
            args = args[0], sides
        if stock is layers.Conv2DTranspose:
            keywords.pop("output_shape", None)  # It follows from the other arguments.
        stock.__init__(layer, *args, **keywords)

    return _Variant(stock.__name__, (stock,), {"__init__": build, "__module__": __name__})


Conv2D = Convolution2D = AtrousConv2D = AtrousConvolution2D = _with_sides(layers.Conv2D, 2)
Conv3D = Convolution3D = _with_sides(layers.Conv3D, 3)
Conv2DTranspose = Convolution2DTranspose = Deconv2D = Deconvolution2D = _with_sides(layers.Conv2DTranspose, 2)
SeparableConv2D = SeparableConvolution2D = _with_sides(layers.SeparableConv2D, 2)
LocallyConnected2D = _with_sides(layers.LocallyConnected2D, 2)
ConvLSTM2D = _with_sides(layers.ConvLSTM2D, 2)


def merge(
    inputs: list, mode: Any = "sum", concat_axis: int = -1, dot_axes: Any = -1, output_shape: Any = None, **named: Any
) -> Any:
    if callable(mode):
        return layers.Lambda(mode, output_shape, **named)(inputs)
    if mode == "concat":
        return layers.concatenate(inputs, concat_axis, **named)
    if mode == "dot":
        return layers.dot(inputs, dot_axes, **named)
    if mode not in _MERGES:
        raise UserError(f"merge has no mode {mode!r}. It takes a function, concat, dot, {', '.join(_MERGES)}.")
    return _MERGES[mode](inputs, **named)
