"""Keras 1's keywords, as Keras 2.2 read them."""

from typing import Any

from baselines_compat.legacy.tensorflow.patching import around
from baselines_compat.support.errors import UserError

_WEIGHTS = (
    "init=kernel_initializer W_regularizer=kernel_regularizer b_regularizer=bias_regularizer "
    "W_constraint=kernel_constraint b_constraint=bias_constraint bias=use_bias"
)
_WINDOW = "border_mode=padding dim_ordering=data_format"
_FILTERS = f"{_WINDOW} nb_filter=filters subsample=strides atrous_rate=dilation_rate"
_RECURRENT = (
    f"{_WEIGHTS} inner_init=recurrent_initializer inner_activation=recurrent_activation "
    "U_regularizer=recurrent_regularizer dropout_W=dropout dropout_U=recurrent_dropout"
)
# For each group of layers, the old keywords and today's.
LAYERS = {
    "Dense": f"{_WEIGHTS} output_dim=units",
    "Conv1D LocallyConnected1D": f"{_WEIGHTS} {_FILTERS} filter_length=kernel_size subsample_length=strides",
    "Conv2D Conv3D Conv2DTranspose LocallyConnected2D": f"{_WEIGHTS} {_FILTERS}",
    "SeparableConv2D": f"{_WEIGHTS} {_FILTERS} init=depthwise_initializer,pointwise_initializer",
    "ConvLSTM2D": f"{_RECURRENT} {_FILTERS}",
    "SimpleRNN GRU LSTM": f"{_RECURRENT} output_dim=units consume_less=implementation",
    "Embedding": "init=embeddings_initializer W_regularizer=embeddings_regularizer W_constraint=embeddings_constraint",
    "MaxPooling1D AveragePooling1D": f"{_WINDOW} pool_length=pool_size stride=strides",
    "MaxPooling2D MaxPooling3D AveragePooling2D AveragePooling3D GlobalMaxPooling2D GlobalMaxPooling3D "
    "GlobalAveragePooling2D GlobalAveragePooling3D UpSampling2D UpSampling3D ZeroPadding2D ZeroPadding3D "
    "Cropping2D Cropping3D": _WINDOW,
    "UpSampling1D": "length=size",
    "Dropout GaussianDropout SpatialDropout1D SpatialDropout2D SpatialDropout3D": "p=rate dim_ordering=data_format",
    "GaussianNoise": "sigma=stddev",
    "PReLU": "init=alpha_initializer",
    "BatchNormalization": "beta_init=beta_initializer gamma_init=gamma_initializer",
    "InputLayer": "input_dtype=dtype",
}
_ENDS = "input=inputs output=outputs"
_GENERATORS = (
    "samples_per_epoch=steps_per_epoch nb_epoch=epochs nb_val_samples=validation_steps val_samples=steps "
    "nb_worker=workers pickle_safe=use_multiprocessing max_q_size=max_queue_size"
)
_VALUES: dict[str, dict[str, Any]] = {
    "dim_ordering": {"tf": "channels_last", "th": "channels_first", "default": None},
    "consume_less": {"cpu": 1, "mem": 1, "gpu": 2},
}
_KERNEL_SIDES = ("nb_row", "nb_col", "kernel_dim1", "kernel_dim2", "kernel_dim3")
# Today's layers always behave as they did with these values.
_FIXED = {"forget_bias_init": "one", "mode": 0}


def _renamed(table: str, keywords: dict[str, Any]) -> dict[str, Any]:
    renames = dict(pair.split("=") for pair in table.split())
    renamed = {name: value for name, value in keywords.items() if name not in renames}
    for old in keywords.keys() & renames.keys():
        for new in renames[old].split(","):
            if new in keywords:
                raise TypeError(f"{old} is Keras 1's name for {new}. Pass only one of them.")
            renamed[new] = _VALUES[old].get(keywords[old], keywords[old]) if old in _VALUES else keywords[old]
    return renamed


def _accept_in_layer(cls: type, table: str) -> None:
    @around(cls, "__init__")
    def build(original: Any, layer: Any, *args: Any, **keywords: Any) -> None:
        for name, fixed in _FIXED.items():
            if keywords.pop(name, fixed) != fixed:
                raise UserError(f"Keras 2's {cls.__name__} has only the behaviour of {name}={fixed!r}.")
        if sides := [keywords.pop(name) for name in _KERNEL_SIDES if name in keywords]:
            args, keywords["kernel_size"] = args[:1], (*args[1:], *sides)
        if cls.__name__ == "Conv1D" and "input_dim" in keywords:
            keywords["input_shape"] = keywords.pop("input_length", None), keywords.pop("input_dim")
        original(layer, *args, **_renamed(table, keywords))


def _with_ends(original: Any, *args: Any, **keywords: Any) -> Any:
    return original(*args, **_renamed(_ENDS, keywords))


def _from_generator(original: Any, model: Any, generator: Any, *args: Any, **keywords: Any) -> Any:
    if "samples_per_epoch" in keywords:
        keywords["samples_per_epoch"] //= getattr(generator, "batch_size", 1)
    return original(model, generator, *args, **_renamed(_GENERATORS, keywords))


def _shape_first(original: Any, layer: Any, *args: Any, **keywords: Any) -> Any:
    if args and isinstance(args[0], tuple | list):
        args = (keywords.pop("name", None), *args)
    return original(layer, *args, **keywords)


def accept(keras: Any) -> None:
    from tf_keras.src.engine import base_layer_v1, functional, training_v1

    for names, table in LAYERS.items():
        for name in names.split():
            _accept_in_layer(getattr(keras.layers, name), table)
    for owner, name in ((keras.Model, "__new__"), (keras.Model, "__init__"), (functional.Functional, "__init__")):
        around(owner, name)(_with_ends)
    for name in ("fit_generator", "evaluate_generator", "predict_generator"):
        around(training_v1.Model, name)(_from_generator)
    around(base_layer_v1.Layer, "add_weight")(_shape_first)
