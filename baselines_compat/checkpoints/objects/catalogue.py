"""The classes of Python and of libraries whose objects are not simply their attributes."""

from baselines_compat.checkpoints.objects import classes, kinds
from baselines_compat.checkpoints.objects.kinds import Kind

# A name is that of a class, or of a package or module for all its classes. Subclasses count too.
# None stands for objects that hold no training state.
_NAMES: dict[type[Kind] | None, str] = {
    None: """
        aim clearml comet_ml mlflow neptune sacred.run tensorboard tensorboardX tensorboard_logger visdom wandb
        torch.utils.tensorboard
        glfw matplotlib mpl_toolkits OpenGL plotly pyglet pyvirtualdisplay seaborn tkinter _tkinter PIL.ImageFont
        gymnasium.envs.mujoco.mujoco_rendering mujoco.renderer mujoco.viewer
        baselines_compat.envs.suites.mujoco_py.viewers
        pygame.event pygame.font pygame.freetype pygame._freetype pygame.joystick pygame.mixer
        absl.logging colorama logging loguru progressbar rich termcolor tqdm.utils warnings
        argparse:Action argparse:_ActionsContainer click.core optparse:OptionContainer
        multiprocessing.process subprocess:Popen threading:Thread
        cProfile psutil torch.profiler torch._C._jit_tree_views
        _abc functools:cached_property nanobind re:Match typing types:GenericAlias types:UnionType weakref:finalize
        builtins:code builtins:frame builtins:traceback builtins:property builtins:getset_descriptor
        builtins:member_descriptor collections:_tuplegetter _collections:_tuplegetter
        baselines_compat.legacy.tensorflow.stand_in:StandIn baselines_compat.parallel.world:World
        baselines_compat.vec.proxy:EnvProxy baselines_compat.legacy.era.nes:Library
    """,
    kinds.Tool: """
        concurrent.futures._base:Executor joblib.parallel multiprocessing.context multiprocessing.pool:Pool
        multiprocessing.synchronize _multiprocessing mpi4py torch._C._distributed_c10d
        cv2:CLAHE cv2:VideoWriter imageio imageio_ffmpeg moviepy skvideo
        torch._dynamo torch._ops torch.cuda.streams torch.jit:ScriptFunction torch:ScriptMethod
        numpy:finfo numpy:iinfo torch:finfo torch:iinfo pandas.api.typing:NAType pandas._libs.missing:NAType
        _contextvars _struct os:_Environ random:SystemRandom weakref:CallableProxyType weakref:ProxyType
    """,
    kinds.Hidden: """
        _socket:socket ctypes:CDLL multiprocessing.connection multiprocessing.managers:BaseProxy multiprocessing.queues
    """,
    kinds.Array: "numpy:ndarray",
    kinds.Buffer: "_ctypes:Array _ctypes:_SimpleCData builtins:memoryview mmap:mmap",
    kinds.Clock: "pygame.time:Clock builtins:Clock",
    kinds.Coordinates: "pygame.color pygame.math pygame.rect pygame:Color pygame:Rect",
    kinds.Digest: "pandas",
    kinds.Distribution: "scipy.stats._distn_infrastructure:rv_generic",
    kinds.Cell: "builtins:cell",
    kinds.Modes: "baselines_compat.checkpoints.objects.kinds.modes:Modes",
    kinds.LateStreams: "baselines_compat.checkpoints.objects.kinds.streams:LateStreams",
    kinds.Lock: "_thread:lock _thread:RLock",
    kinds.Mask: "pygame.mask:Mask",
    kinds.Named: """
        builtins:ellipsis builtins:NotImplementedType builtins:method_descriptor builtins:wrapper_descriptor
        builtins:classmethod builtins:staticmethod
        numpy:ufunc numpy:_ArrayFunctionDispatcher torch:dtype torch:layout torch:memory_format
    """,
    kinds.Progress: "tqdm.std:tqdm",
    kinds.Reduced: "logging:Logger re:Pattern",
    kinds.Referents: """
        _csv:reader _csv:writer builtins:dict_items builtins:dict_keys builtins:dict_values builtins:mappingproxy
        functools:partial weakref:ReferenceType builtins:weakref
    """,
    kinds.Scripted: "torch.jit._script:ScriptModule",
    kinds.SimpleQueue: "_queue:SimpleQueue",
    kinds.Simulation: "mujoco._structs:MjData mujoco._structs:MjModel mujoco._structs:MjOption",
    kinds.Stream: """
        numpy.random._generator:Generator numpy.random.bit_generator:BitGenerator numpy.random.mtrand:RandomState
        random:Random torch._C:Generator
    """,
    kinds.Surface: "pygame.surface:Surface pygame:Surface",
    kinds.Table: "pandas:DataFrame pandas:Series pandas.core.frame:DataFrame pandas.core.series:Series",
    kinds.Tensor: "torch:Tensor",
    kinds.Writer: "tensorboardX.writer:SummaryWriter torch.utils.tensorboard.writer:SummaryWriter",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}


def entry_for(cls: type) -> tuple[type, type[Kind] | None] | None:
    """The nearest listed base of a class, and its kind."""
    for base in cls.__mro__:
        parts = str(classes.module_of(base)).split(".")
        # Whatever derives from `Generic` or `Protocol` is no annotation for that.
        is_mixin = base is not cls and parts == ["typing"]
        modules = [] if is_mixin else [".".join(parts[:count]) for count in range(len(parts), 0, -1)]
        for name in (classes.name_of(base), *modules):
            if name in _KINDS:
                return base, _KINDS[name]
    return None
