"""Random streams."""

import importlib
import json
import random
import sys
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind


class Stream(Kind):
    """A random stream of Python's, numpy's or torch's."""

    compared = False
    always_saved = True

    def read(self, obj: Any) -> Fields:
        state: Any
        if isinstance(obj, np.random.Generator | np.random.BitGenerator):
            state = _engine(obj).state
        elif isinstance(obj, np.random.RandomState):
            state = obj.get_state(legacy=False)
        else:
            state = obj.getstate() if isinstance(obj, random.Random) else obj.get_state()
        return {"": json.dumps(state, default=lambda array: array.tolist())}

    def write(self, obj: Any, name: str, value: Any) -> None:
        state = json.loads(value)
        if isinstance(obj, np.random.Generator | np.random.BitGenerator):
            _engine(obj).state = state
        elif isinstance(obj, random.Random):
            obj.setstate((state[0], tuple(state[1]), state[2]))
        else:
            obj.set_state(state if isinstance(obj, np.random.RandomState) else obj.get_state().new_tensor(state))

    def blueprint(self, obj: Any) -> list:
        if isinstance(obj, np.random.Generator | np.random.RandomState):
            return [type(obj._bit_generator).__name__]  # type: ignore[union-attr]
        return [] if isinstance(obj, random.Random | np.random.BitGenerator) else [str(obj.device)]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        if issubclass(cls, random.Random):
            return cls.__new__(cls)
        if issubclass(cls, np.random.Generator | np.random.RandomState | np.random.BitGenerator):
            engines = {engine.__name__: engine for engine in np.random.BitGenerator.__subclasses__()}
            return cls(*(engines[name]() for name in blueprint))  # type: ignore[abstract]
        return sys.modules["torch"].Generator(*blueprint)


def _engine(obj: Any) -> Any:
    return getattr(obj, "bit_generator", obj)


class LateStreams(Kind):
    """torch's global streams, which appear once the script imports torch or uses a GPU. It is its own object."""

    compared = False
    always_saved = True

    def read(self, obj: Any) -> Fields:
        if not (torch := sys.modules.get("torch")):
            return {}
        gpus = torch.cuda.get_rng_state_all() if torch.cuda.is_initialized() else []
        states = tuple(state.numpy().tobytes() for state in (torch.get_rng_state(), *gpus))
        return {"": states, "next hook": torch.utils.hooks.RemovableHandle.next_id}

    def write(self, obj: Any, name: str, value: Any) -> None:
        torch = importlib.import_module("torch")
        if name:  # A later hook must not take the number of one that was restored.
            handles = torch.utils.hooks.RemovableHandle
            handles.next_id = max(value, handles.next_id)
            return
        cpu, *gpus = (torch.frombuffer(bytearray(state), dtype=torch.uint8) for state in value)
        torch.set_rng_state(cpu)
        if gpus and torch.cuda.is_available():
            torch.cuda.init()  # It applies the seed that the script has given, which must come first.
            torch.cuda.set_rng_state_all(gpus[: torch.cuda.device_count()])
