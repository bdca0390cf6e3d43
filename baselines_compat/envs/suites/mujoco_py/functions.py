"""MuJoCo's functions and constants, as mujoco-py named them."""

import functools
from typing import Any

import mujoco

# By its place among the arguments, the rows of each matrix that was passed flat. With 0, it is square.
_ROWS = {f"mj_jac{of}": {2: 3, 3: 3} for of in ("", "Body", "BodyCom", "Geom", "Site", "PointAxis")} | {
    "mj_fullM": {1: 0}
}


@functools.cache
def function(name: str) -> Any:
    if not name.lstrip("_").startswith("mj"):
        raise AttributeError(f"mujoco_py, as baselines-compat serves it, has no {name!r}")
    name = name.lstrip("_")
    today = getattr(mujoco, name)

    def call(*args: Any) -> Any:
        shaped = list(args)
        for at, rows in _ROWS[name].items():
            shaped[at] = None if args[at] is None else args[at].reshape(rows or args[0].nv, args[0].nv)
        return today(*shaped)

    return call if name in _ROWS else today


@functools.cache
def constant(name: str) -> Any:
    """`GEOM_BOX` is `mjtGeom.mjGEOM_BOX`."""
    for owner in (mujoco, *(value for kind, value in vars(mujoco).items() if kind.startswith("mjt"))):
        if name[:1].isupper() and (value := getattr(owner, f"mj{name}", None)) is not None:
            return value if owner is mujoco else int(value)
    raise AttributeError(f"MuJoCo {mujoco.__version__} has no constant mj{name}")


class _Functions:
    __getattr__ = staticmethod(function)


class _Constants:
    __getattr__ = staticmethod(constant)


functions, const = _Functions(), _Constants()
