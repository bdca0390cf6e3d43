"""Generators."""

import gc
import itertools
import sys
import types
from typing import Any

from baselines_compat.checkpoints.objects import loaded_code
from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind
from baselines_compat.support import generators


class Suspended(Kind):
    """One that has moved is made again, waiting at the same `yield`."""

    compared = False
    made_from = ""

    @staticmethod
    def fits(obj: Any) -> bool:
        frame = obj.gi_frame
        return not frame or bool(loaded_code.module_with(frame.f_globals) and generators.pause_of(obj))

    def read(self, obj: Any) -> Fields:
        if not (pause := obj.gi_frame and generators.pause_of(obj)):
            return {"": None}
        contents = tuple(tuple(_contents(value)) for value in pause.variables.values())
        return {"": (pause.offset, tuple(pause.variables.items()), contents, pause.iterators)}

    def blueprint(self, obj: Any) -> list:
        if not (pause := obj.gi_frame and generators.pause_of(obj)):
            return [None, None]
        return [loaded_code.module_with(obj.gi_frame.f_globals), loaded_code.digest(pause.code)]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        module, digest, state = blueprint
        if state is None:
            next(ended := (never for never in range(0)), None)
            return ended
        offset, variables, contents, iterators = state
        for (_, cell), held in zip(variables, contents, strict=True):
            if held:
                (cell.cell_contents,) = held
        pause = generators.Pause(loaded_code.find(module, digest), offset, dict(variables), iterators)
        return generators.paused_at(pause, vars(sys.modules[module]))


class Generator(Kind):
    """Any other comes back only if it stands where it stood, with the same variables. What those hold may change."""

    compared = False
    restorable = False
    reason = "which cannot be put back where it now waits"

    def read(self, obj: Any) -> Fields:
        # Nothing else shows the iterators of its `for` loops.
        parts = gc.get_referents(obj if sys.version_info >= (3, 11) else obj.gi_frame)
        hidden = obj.gi_frame.f_locals
        kept = [part for part in parts if not isinstance(part, types.CodeType | types.FrameType) and part is not hidden]
        return {"": (obj.gi_frame.f_lasti, *kept, *itertools.chain.from_iterable(map(_contents, kept)))}


def _contents(value: Any) -> list:
    """What a cell holds, if this is one."""
    return gc.get_referents(value) if type(value) is types.CellType else []
