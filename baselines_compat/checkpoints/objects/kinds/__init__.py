"""The kinds of state that an object can hold. Each is read as named fields, and written back field by field."""

from baselines_compat.checkpoints.objects.kinds.base import Hidden, Kind
from baselines_compat.checkpoints.objects.kinds.caches import Cache
from baselines_compat.checkpoints.objects.kinds.code import Cell, Closure, Code, Function, Globals, Named, Namespace
from baselines_compat.checkpoints.objects.kinds.compiled import Buffer, Lock, Reduced, SimpleQueue
from baselines_compat.checkpoints.objects.kinds.games import Clock, Coordinates, Mask, Surface
from baselines_compat.checkpoints.objects.kinds.generators import Generator, Suspended
from baselines_compat.checkpoints.objects.kinds.library import Distribution, Progress, Scripted, Tool, Writer
from baselines_compat.checkpoints.objects.kinds.log import Log
from baselines_compat.checkpoints.objects.kinds.modes import Modes
from baselines_compat.checkpoints.objects.kinds.numeric import Array, Tensor
from baselines_compat.checkpoints.objects.kinds.pipe import PipeEnd
from baselines_compat.checkpoints.objects.kinds.plain import (
    CONTAINERS,
    Attributes,
    Entries,
    Items,
    LibraryAttributes,
    PickledState,
    Slots,
    StateDict,
    SubclassAttributes,
)
from baselines_compat.checkpoints.objects.kinds.reading import MemoryFile, Reader
from baselines_compat.checkpoints.objects.kinds.referents import Referents
from baselines_compat.checkpoints.objects.kinds.sets import SetOrder
from baselines_compat.checkpoints.objects.kinds.simulation import Simulation
from baselines_compat.checkpoints.objects.kinds.streams import LateStreams, Stream
from baselines_compat.checkpoints.objects.kinds.tables import Digest, Table

__all__ = [
    "Array",
    "Attributes",
    "Buffer",
    "CONTAINERS",
    "Cache",
    "Cell",
    "Clock",
    "Closure",
    "Code",
    "Coordinates",
    "Digest",
    "Distribution",
    "Entries",
    "Function",
    "Generator",
    "Globals",
    "Hidden",
    "Items",
    "Kind",
    "LateStreams",
    "LibraryAttributes",
    "Lock",
    "Log",
    "Mask",
    "MemoryFile",
    "Modes",
    "Named",
    "Namespace",
    "PickledState",
    "PipeEnd",
    "Progress",
    "Reader",
    "Reduced",
    "Referents",
    "Scripted",
    "SetOrder",
    "SimpleQueue",
    "Simulation",
    "Slots",
    "StateDict",
    "Stream",
    "SubclassAttributes",
    "Surface",
    "Suspended",
    "Table",
    "Tensor",
    "Tool",
    "Writer",
]
