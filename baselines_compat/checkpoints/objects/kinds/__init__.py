"""The kinds of state that an object can hold. Each is read as named fields, and written back field by field."""

from baselines_compat.checkpoints.objects.kinds.base import Hidden, Kind
from baselines_compat.checkpoints.objects.kinds.code import Closure, Code, Globals, Namespace, Referents
from baselines_compat.checkpoints.objects.kinds.log import Log
from baselines_compat.checkpoints.objects.kinds.numeric import Array, Tensor
from baselines_compat.checkpoints.objects.kinds.plain import (
    CONTAINERS,
    Attributes,
    Entries,
    Items,
    Slots,
    StateDict,
)
from baselines_compat.checkpoints.objects.kinds.simulation import Simulation
from baselines_compat.checkpoints.objects.kinds.streams import LateStreams, Stream
from baselines_compat.checkpoints.objects.kinds.tables import Digest, Table

__all__ = [
    "Array",
    "Attributes",
    "CONTAINERS",
    "Closure",
    "Code",
    "Digest",
    "Entries",
    "Globals",
    "Hidden",
    "Items",
    "Kind",
    "LateStreams",
    "Log",
    "Namespace",
    "Referents",
    "Simulation",
    "Slots",
    "StateDict",
    "Stream",
    "Table",
    "Tensor",
]
