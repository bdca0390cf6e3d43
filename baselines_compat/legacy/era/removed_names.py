"""The names that the era puts back. docs/reference/era.md is generated from them."""

from typing import NamedTuple


class Row(NamedTuple):
    """`names` belong to `owner`, a module or a class, and come from the module `source`. `Old=New` renames.

    A source that starts with a dot is a module of this package. With no source, the names are modules.
    A row with a `symptom` replaces names that still exist. The symptom is a pattern for today's error, which is
    preceded by the function that the script called.
    """

    owner: str
    names: str
    source: str
    was: str
    until: str
    symptom: str = ""

    def targets(self) -> dict[str, str]:
        """Each old name, and what it is called in the source."""
        pairs = (name.partition("=") for name in self.names.split())
        return {old: new or old for old, _, new in pairs}


_ABSTRACT = (
    "Callable Collection Container Generator Hashable ItemsView Iterable Iterator KeysView Mapping MappingView "
    "MutableMapping MutableSequence MutableSet Reversible Sequence Set Sized ValuesView"
)
_PROMOTING = (
    "add subtract multiply divide true_divide floor_divide mod remainder power left_shift right_shift bitwise_and "
    "bitwise_or bitwise_xor maximum minimum equal not_equal less less_equal greater greater_equal clip where"
)
_RAGGED = (
    "mean average median std var max min amax amin argmax argmin cumsum shape size ndim squeeze expand_dims "
    "transpose copy append concatenate delete save savez savez_compressed"
)
_TENSOR, _TORCH, _ALGEBRA = "torch.Tensor", ".tensors.names", ".tensors.algebra"
_MASK = "only supports boolean masks|expected BoolTensor for mask"
_KEYWORD = "unexpected keyword argument '({})'"
_NO_SCALAR = r"only 0-dimensional arrays can be converted|setting an array element with a sequence\.$"
NO_ERROR = "(?!)"  # It matches nothing, since today's only gives other numbers.

# fmt: off
TABLE = (
    Row("numpy", "bool int float complex object str long=int unicode=str", "builtins", "Python's own types",
        "numpy 1.24"),
    Row("numpy", "bool long=int", "builtins", "The same. numpy 2 gave these names to its own types", "numpy 2.0",
        NO_ERROR),
    Row("numpy", "bool8=bool_ int0=intp uint0=uintp float_=float64 complex_=complex128 string_=bytes_ unicode_=str_",
        "numpy", "Other names of scalar types", "numpy 2.0"),
    Row("numpy", "infty=inf Inf=inf Infinity=inf PINF=inf NaN=nan NAN=nan", "numpy", "`inf` and `nan`", "numpy 2.0"),
    Row("numpy", "NINF", ".numpy_functions", "`-inf`", "numpy 2.0"),
    Row("numpy", "sctypes typeDict", ".numpy_functions", "Tables of types", "numpy 1.24 and 2.0"),
    Row("numpy", "product=prod cumproduct=cumprod alltrue=all sometrue=any round_=round mat=asmatrix row_stack=vstack",
        "numpy", "Other names of functions", "numpy 2.0 and later"),
    Row("numpy", "VisibleDeprecationWarning ComplexWarning AxisError", "numpy.exceptions",
        "What is now in `numpy.exceptions`", "numpy 2.0"),
    Row("numpy", "asscalar alen asfarray in1d trapz math warnings", ".numpy_functions",
        "Small helpers, and two modules of Python's", "numpy 1.23 to 2.4"),
    Row("numpy", "array", ".numpy_functions", "`copy=False` meant to copy only if needed", "numpy 2.0",
        "Unable to avoid copy while creating an array"),
    Row("numpy", "array asarray asanyarray", ".numpy_functions",
        "Ragged lists gave an array of objects. With a `dtype`, one-element arrays passed among numbers", "numpy 1.24",
        "^: .*The requested array has an inhomogeneous shape"),
    Row("numpy", _RAGGED, ".ragged", "They took ragged lists too, as did `sum` and `reshape`", "numpy 1.24",
        "^(mean|std|var|save).*: .*The requested array has an inhomogeneous shape"),
    Row("numpy", "load=numpy_load", ".loading", "It read arrays of objects without being asked", "numpy 1.16.3",
        "allow_pickle"),
    Row("numpy", "cross", ".numpy_functions", "It took vectors of two numbers", "numpy 2.6", "^cross: .*3-dimensional"),
    Row("numpy", "linspace", ".numpy_functions", "A float passed as the count, and was rounded down", "numpy 1.18",
        "^linspace: .*cannot be interpreted as an integer"),
    Row("numpy", "stack vstack hstack dstack column_stack", ".numpy_functions",
        "They took generators and a dict's values",
        "numpy 1.25", "arrays to stack must be passed as a"),
    Row("numpy", "sum", ".numpy_functions", "It took a generator", "numpy 2.4", r"Calling np\.sum\(generator\)"),
    Row("numpy", "empty zeros ones", ".numpy_functions", "`np.integer` and `np.floating` passed as a `dtype`",
        "numpy 2.3", "to a dtype is not allowed"),
    Row("numpy", "fromstring", ".numpy_functions", "It read raw bytes", "numpy 2.3", "binary mode of fromstring"),
    Row("numpy", "reshape percentile quantile", ".numpy_functions",
        "They had the keywords `newshape` and `interpolation`",
        "numpy 2.4", "unexpected keyword argument '(newshape|interpolation)'"),
    Row("numpy", _PROMOTING, ".promoting",
        "They followed [the old rules for a result's type](../old-scripts.md#the-era)", "numpy 2.0", NO_ERROR),
    Row("numpy.ndarray", "tostring ptp itemset", ".numpy_functions", "Methods of arrays", "numpy 2.0 to 2.3"),
    Row("numpy.ndarray", "__float__=to_float __int__=to_int", ".numpy_functions",
        "An array of one element passed as a number, as in `float(value)` or `values[step] = value`", "numpy 2.4",
        _NO_SCALAR),
    Row("numpy.bool_", "__index__=to_index", ".numpy_functions", "It passed as an int, as in `torch.ByteTensor(dones)`",
        "numpy 2.3"),
    Row("torch", "load=torch_load", ".loading", "It read whole models, and other objects than tensors", "torch 2.6",
        "Weights only load failed"),
    Row("torch", "symeig eig lstsq solve matrix_rank", _ALGEBRA, "Linear algebra", "torch 1.13 and 2.0",
        "deprecated since version 1.9"),
    Row(_TENSOR, "symeig=method eig=method lstsq=method solve=method", _ALGEBRA, "The same", "torch 1.13 and 2.0",
        "deprecated since version 1.9"),
    Row("torch", "gels=lstsq gesv=solve potrf potrs", _ALGEBRA, "Its earlier names", "torch 1.2"),
    Row("torch", "cat", _TORCH, "It joined losses, which had one dimension", "torch 0.4",
        "zero-dimensional tensor .* be concatenated"),
    Row(_TENSOR, "backward", _TORCH, "It took a gradient of one dimension for them", "torch 1.2",
        r"Mismatch in shape.*Size\(\[\]\)"),
    Row(_TENSOR, "multinomial=draw_one", _TORCH, "With no count, it drew one", "torch 0.4",
        r"multinomial\(\) missing 1 required"),
    Row("torch", "multinomial linspace normal", _TORCH, "The counts were 1 and 100 by default, and `mean` was `means`",
        "torch 0.4 to 1.11", r"multinomial\(\) missing 1 required"),
    Row(_TENSOR, "masked_fill=masked masked_fill_=masked masked_select=masked masked_scatter_=masked", _TORCH,
        "A mask could be a `ByteTensor`", "torch 2.1", _MASK),
    Row("torch", "masked_select", _TORCH, "The same", "torch 2.1", _MASK),
    Row(_TENSOR, "__setitem__=assign", _TORCH, "The same. Also, frames could be shifted within one tensor",
        "torch 1.3 and 2.1", f"{_MASK}|refer to a single memory location"),
    Row(_TENSOR, "__rsub__=subtract_from", _TORCH, "A comparison gave bytes, so `1 - (x > 0)` was its opposite",
        "torch 1.2", "the `-` operator, with a bool tensor"),
    Row(_TENSOR, "view", _TORCH, "Gradients and the results of convolutions were contiguous. Others are now copied",
        "torch 1.5", "view size is not compatible"),
    Row("torch.nn.functional", "binary_cross_entropy=cross_entropy", _TORCH,
        "The target could have another shape of the same size", "torch 1.6", "Using a target size"),
    Row("torch.optim.Optimizer", "zero_grad", _TORCH,
        "It zeroed gradients in place, which A3C's workers rely on. Today's drops them", "torch 2.0", NO_ERROR),
    Row("torch.nn.Module", "zero_grad", _TORCH, "The same", "torch 2.0", NO_ERROR),
    Row("torch.optim.Adam", "__init__=adam", _TORCH, "A beta could be an int", "torch 2.6", "betas must be either"),
    Row("torch.optim.lr_scheduler.ReduceLROnPlateau", "__init__=quietly", _TORCH,
        "It took `verbose`, which now prints nothing", "torch 2.7", _KEYWORD.format("verbose")),
    Row("torch.utils.data.dataloader._BaseDataLoaderIter", "next", "builtins", "The next batch", "torch 1.13"),
    Row("torch._six", "string_classes int_classes container_abcs queue inf nan PY2 PY3", _TORCH,
        "Helpers for Python 2", "torch 1.9 to 2.0"),
    Row("scipy.misc", "imresize imread imsave imrotate toimage fromimage bytescale", ".images",
        "Helpers for images, which stretch all but bytes to span 0 to 255", "scipy 1.2 and 1.3"),
    Row("scipy.ndimage", "imread", ".images", "The same", "scipy 1.2"),
    Row("scipy.misc", "logsumexp comb factorial", "scipy.special", "What is now in `scipy.special`", "scipy 1.3"),
    Row("scipy.integrate", "trapz=trapezoid cumtrapz=cumulative_trapezoid", "scipy.integrate", "Other names",
        "scipy 1.14"),
    Row("scipy.signal", "gaussian hann hamming boxcar", "scipy.signal.windows", "Windows", "scipy 1.13"),
    Row("PIL.Image", "ANTIALIAS=LANCZOS LINEAR=BILINEAR CUBIC=BICUBIC", "PIL.Image", "Names of filters", "Pillow 10"),
    Row("sklearn.externals", "joblib", "", "A copy of that package", "scikit-learn 0.23"),
    Row("sklearn.externals.joblib", "dump load Parallel delayed Memory", "joblib", "The same", "scikit-learn 0.23"),
    Row("sklearn.cross_validation", "train_test_split cross_val_score", "sklearn.model_selection",
        "What is now in `model_selection`", "scikit-learn 0.20"),
    Row("sklearn.grid_search", "GridSearchCV RandomizedSearchCV ParameterGrid ParameterSampler",
        "sklearn.model_selection", "The same", "scikit-learn 0.20"),
    Row("pandas.DataFrame", "append as_matrix iteritems", ".libraries", "Methods of tables", "pandas 1.0 and 2.0"),
    Row("pandas.Series", "append=append_series as_matrix iteritems", ".libraries", "Methods of columns",
        "pandas 1.0 and 2.0"),
    Row("pandas.DataFrame", "pivot", ".libraries", "Its arguments needed no keywords", "pandas 2.0",
        r"pivot\(\) takes 1 positional argument"),
    Row("matplotlib.cm", "get_cmap register_cmap", ".plots", "Colour maps by name", "matplotlib 3.9 and later"),
    Row("matplotlib.style", "use=use_style", ".plots", "The styles `seaborn-...`", "matplotlib 3.8",
        "'seaborn[-a-z]*' is not a valid"),
    Row("matplotlib.figure.Figure", "gca", ".plots", "It took a `projection`", "matplotlib 3.6",
        _KEYWORD.format("projection")),
    Row("matplotlib.pyplot", "gca=current_axes", ".plots", "The same", "matplotlib 3.6", _KEYWORD.format("projection")),
    Row("matplotlib.axes.Axes", "grid=renamed hist=renamed set_xscale=renamed set_yscale=renamed", ".plots",
        "They had keywords such as `b`, `normed`, `basex` and `nonposy`", "matplotlib 3.1 to 3.7",
        "keyword grid_b is not|" + _KEYWORD.format("normed|(base|subs|linthresh|nonpos)[xy]")),
    Row("matplotlib.backend_bases.FigureCanvasBase", "set_window_title tostring_rgb", ".plots",
        "A window's title, and its pixels", "matplotlib 3.6 and 3.10"),
    Row("cv2", "destroyAllWindows=destroy_all_windows", ".libraries", "It could be called with no window open",
        "The headless OpenCV that is installed here", "not implemented.*[dD]estroyAllWindows"),
    Row("jax", "tree_map tree_multimap=tree_map tree_leaves tree_flatten tree_unflatten", "jax.tree_util",
        "What is now in `jax.tree_util`", "jax 0.3 and 0.6"),
    Row("jax.interpreters.xla", "DeviceArray=Array", "jax", "The class of arrays", "jax 0.4"),
    Row("nes_py.wrappers", "BinarySpaceToDiscreteSpaceEnv=JoypadSpace", "nes_py.wrappers", "Its earlier name",
        "nes-py 7"),
    Row("yaml", "load=yaml_load", ".loading", "It needed no `Loader`, and made tuples and other objects",
        "PyYAML 6", r"load\(\) missing 1 required positional argument: 'Loader'"),
    Row("collections", _ABSTRACT, "collections.abc", "What is now in `collections.abc`", "Python 3.10"),
    Row("time", "clock=process_time", "time", "The processor time", "Python 3.8"),
    Row("inspect", "getargspec ArgSpec", ".python", "A function's arguments", "Python 3.11"),
    Row("fractions", "gcd", ".python", "The greatest common divisor, with the sign of the second number", "Python 3.9"),
    Row("random", "sample", ".python", "It took a set, or a dict's keys", "Python 3.11",
        "^sample: .*Population must be a sequence"),
    Row("random", "seed", ".python", "It took numpy's numbers, and all else that has a hash", "Python 3.11",
        "The only supported seed types are"),
    Row("random", "randint randrange", ".python", "They took whole floats, such as `1e6`", "Python 3.12",
        "^rand(int|range): .*cannot be interpreted as an integer"),
    Row("random.Random", "seed=seed_of sample=sample_of", ".python",
        "They took the same as the module's functions", "Python 3.11",
        "The only supported seed types are|Population must be a sequence"),
    Row("threading.Thread", "isAlive=Thread.is_alive", "threading", "`is_alive`", "Python 3.9"),
    Row("xml.etree.ElementTree.Element", "getchildren getiterator", ".python", "Lists of elements", "Python 3.9"),
    Row("xml.etree.ElementTree.ElementTree", "getiterator", ".python", "The same", "Python 3.9"),
    Row("base64", "encodestring=encodebytes decodestring=decodebytes", "base64", "Other names", "Python 3.9"),
    Row("configparser", "SafeConfigParser=ConfigParser", "configparser", "Another name", "Python 3.12"),
    Row("pipes", "quote", "shlex", "Quoting for a shell", "Python 3.13"),
    Row("imp", "load_source reload new_module", ".python", "Loading a module from a file", "Python 3.12"),
    Row("pkg_resources", "get_distribution require DistributionNotFound parse_version iter_entry_points "
        "resource_filename resource_string resource_stream resource_exists resource_isdir resource_listdir",
        ".distributions", "Installed packages and their files", "setuptools 82"),
    Row("distutils.util", "strtobool", ".python", "Reading a flag. setuptools, if installed, has all of `distutils`",
        "Python 3.12"),
    Row("distutils.version", "LooseVersion StrictVersion", ".versions", "Comparing version numbers", "Python 3.12"),
    Row("distutils.spawn", "find_executable", ".python", "Finding a program", "Python 3.12"),
)
# fmt: on
# The libraries whose old rules are not a matter of single names, and the modules whose `restore` brings them back.
RULES = {"numpy": (".promotion", ".printing"), "pandas": (".frames",), "torch": (".tensors",), "nes_py": (".nes",)}
# The owners that may be gone as a whole.
LOST_MODULES = (
    "imp pipes distutils distutils.util distutils.spawn distutils.version pkg_resources torch._six scipy.misc "
    "sklearn.cross_validation sklearn.grid_search sklearn.externals.joblib"
).split()
# What `import *` did not bring. With numpy's `max` in place of Python's, `max(-1, 0)` would take 0 for an axis.
NOT_STARRED = {"numpy": ("abs", "bool", "max", "min", "pow", "round")}
