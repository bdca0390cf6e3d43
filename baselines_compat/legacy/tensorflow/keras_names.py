"""Where the names of the package `keras` are found, if not under the same path in `tf.keras`."""

VERSION = "2.2.4"
_HERE = f"{__package__}.keras"
_SOURCE = "tf_keras.src"

# For each module, its sources and the names that each gives, as `name` or as `old=today's`.
MODULES = {
    "keras.layers": {
        f"{_HERE}.layers": "Conv2D Convolution2D AtrousConv2D AtrousConvolution2D Conv3D Convolution3D Conv2DTranspose "
        "Convolution2DTranspose Deconv2D Deconvolution2D SeparableConv2D SeparableConvolution2D LocallyConnected2D "
        "ConvLSTM2D merge",
        f"{_SOURCE}.layers": "AtrousConv1D=Conv1D AtrousConvolution1D=Conv1D Deconv3D=Conv3DTranspose",
    },
    "keras.optimizers": {
        f"{_HERE}.optimizers": "Optimizer SGD RMSprop Adagrad Adadelta Adam Adamax Nadam "
        "sgd rmsprop adagrad adadelta adam adamax nadam get deserialize",
        f"{_SOURCE}.optimizers.optimizer_v1": "TFOptimizer",
    },
    "keras.legacy.interfaces": {f"{_HERE}.optimizers": "legacy_get_updates_support"},
    "keras.backend": {
        f"{_HERE}.backend": "Function function image_dim_ordering set_image_dim_ordering _get_available_gpus",
        f"{_SOURCE}.backend": "identity logsumexp is_placeholder get_variable_shape=int_shape",
        f"{_SOURCE}.utils.conv_utils": "normalize_data_format",
        "tensorflow": "is_tensor slice",
    },
    "keras.constraints": {f"{_SOURCE}.constraints": "maxnorm=MaxNorm nonneg=NonNeg unitnorm=UnitNorm"},
    "keras.initializers": {"tf_keras.api._v1.keras.initializers": "zero=Zeros one=Ones"},
    "keras.utils": {f"{_SOURCE}.utils.layer_utils": "print_summary"},
}
PLACES = {
    f"{module}.{name.partition('=')[0]}": f"{source}:{name.rpartition('=')[2]}"
    for module, sources in MODULES.items()
    for source, names in sources.items()
    for name in names.split()
}
# Other paths to the same thing, which `tensorflow.python.keras` had too.
ALIASES = {
    r"^keras\.layers\.(core|convolutional|pooling|normalization|merge|recurrent|advanced_activations|embeddings"
    r"|wrappers|noise|local|convolutional_recurrent|cudnn_recurrent)\b": "keras.layers",
    r"^keras\.backend\.(tensorflow_backend|common)\b": "keras.backend",
    r"^keras\.objectives\b": "keras.losses",
    r"^keras\.(engine(\.\w+)?|models)\.(?=(Input|InputLayer|InputSpec|Layer)$)": "keras.layers.",
    r"^keras\.engine(\.\w+)?\.(Model|Network|Container)$": "keras.models.Model",
    r"^keras\.engine\.saving\.(?=(load_model|save_model|model_from_\w+)$)": "keras.models.",
    r"^keras\.engine\.(saving|topology)\.(?=\w+_hdf5_group|preprocess_w)": "keras.saving.legacy.hdf5_format.",
    r"^keras\.(engine(\.\w+)?|utils\.\w+)\.(?=(get_source_inputs|CustomObjectScope|custom_object_scope"
    r"|get_custom_objects)$)": "keras.utils.",
    r"^keras\.\w+(\.generic_utils)?\.(?=(de)?serialize_keras_object$)": "keras.utils.legacy.",
    r"^keras\.backend\.tf$": "",
    r"^keras\.(layers|models|optimizers|callbacks)\.K$": "keras.backend",
    r"^keras\.layers\.(?=(activations|initializers|regularizers|constraints)$)": "keras.",
}
# The modules above that `tf.keras` has nothing in place of.
GONE = r"keras\.(engine\.(topology|network|saving)|legacy(\.interfaces)?)"
# What a star import brought along, of the module's own imports.
STARRED = {
    "keras.layers": "K activations initializers regularizers constraints",
    "keras.models": "K Input InputLayer",
    "keras.optimizers": "K",
    "keras.callbacks": "K",
}
MAKERS_OF_MODELS = ("Model", "Sequential", "load_model", "model_from_json", "model_from_config", "clone_model")
# Whether the script has taken those from "keras", from "tf.keras", or from both.
model_sources: set[str] = set()
