"""MuJoCo's simulator."""

from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind


class Simulation(Kind):
    """One of MuJoCo's structs. Envs read positions that the last step derived, so the state alone is not enough."""

    compared = False

    def read(self, obj: Any) -> Fields:
        # A plugin's entries are addresses, and the other three are large and fixed.
        names = [name for name in dir(obj) if not name.startswith(("_", "plugin", "mesh_", "tex_", "bvh_"))]
        members = {name: getattr(obj, name) for name in names}
        arrays = {name: member.tobytes() for name, member in members.items() if isinstance(member, np.ndarray)}
        return arrays | {name: members[name] for name in ("time", "timestep", "opt", "own_sim") if name in members}

    def write(self, obj: Any, name: str, value: Any) -> None:
        member: Any = getattr(obj, name, None)
        if isinstance(value, float) or name == "own_sim":  # A model of mujoco-py 0.5 holds its simulator.
            setattr(obj, name, value)
        # Arrays whose size follows the contacts are filled anew in each step.
        elif isinstance(value, bytes) and len(value) == member.nbytes and member.flags.writeable:
            member[...] = np.frombuffer(value, member.dtype).reshape(member.shape)

    def blueprint(self, obj: Any) -> list:
        # A model's options are a view of it, and so come back with it.
        return [] if type(obj).__name__ == "MjOption" else [obj.__getstate__()]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        if not blueprint:
            return cls()
        made = cls.__new__(cls)
        made.__setstate__(*blueprint)
        return made
