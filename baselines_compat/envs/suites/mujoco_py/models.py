"""Loading and saving models."""

import os
import weakref
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from baselines_compat.envs.suites.mujoco_py import lookups, old_xml
from baselines_compat.support.errors import UserError

_TORQUE_SCALE = 10
_PARTS = {"body": "bodies", "geom": "geoms", "site": "sites", "cam": "cameras"}
_SAVED = "body_pos body_quat geom_rgba geom_friction site_pos site_rgba cam_pos cam_quat".split()
# How to read each model's file again.
_sources: weakref.WeakKeyDictionary[Any, Callable[[], mujoco.MjSpec]] = weakref.WeakKeyDictionary()


class _Rows(list):
    """Views of rows, indexed as one array."""

    def __getitem__(self, key: Any) -> Any:
        return self[key[0]][key[1]] if isinstance(key, tuple) else super().__getitem__(int(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        row, columns = key if isinstance(key, tuple) else (key, ...)
        self[row][columns] = value


class PyMjModel(mujoco.MjModel):
    """MuJoCo's model. An equality has its old seven numbers, where today's weld has three more before them."""

    todays_eq_data = mujoco.MjModel.eq_data

    @property
    def eq_data(self) -> Any:
        welds, others = self.todays_eq_data[:, 3:10], self.todays_eq_data[:, :7]
        is_weld = self.eq_type == int(mujoco.mjtEq.mjEQ_WELD)
        if is_weld.all() or not is_weld.any():
            return welds if is_weld.any() else others
        return _Rows((welds if weld else others)[row] for row, weld in enumerate(is_weld))

    def __deepcopy__(self, memo: Any = None) -> "PyMjModel":
        return _as_old(self)

    __copy__ = __deepcopy__


def _as_old(model: mujoco.MjModel) -> PyMjModel:
    old = PyMjModel.__new__(PyMjModel)
    old.__setstate__(model.__getstate__())
    return old


def _load(text: str, folder: str) -> PyMjModel:
    model = _as_old(old_xml.read(text, folder).compile())
    # A weld's rotation was as soft as its translation, which decides how a mocap body leads an arm.
    for row in np.flatnonzero(model.eq_type == int(mujoco.mjtEq.mjEQ_WELD)):
        if model.eq_objtype[row] == int(mujoco.mjtObj.mjOBJ_BODY) and model.todays_eq_data[row, _TORQUE_SCALE] == 1:
            moving, turning = model.body_invweight0[[model.eq_obj1id[row], model.eq_obj2id[row]]].sum(axis=0)
            model.todays_eq_data[row, _TORQUE_SCALE] = np.sqrt(turning / moving) if moving and turning else 1
    _sources[model] = lambda: old_xml.read(text, folder)
    return model


def remember_file(model: Any, path: str) -> None:
    """For a model that today's code has loaded."""
    _sources[model] = lambda: old_xml.locate(mujoco.MjSpec.from_file(path), os.path.dirname(path))


def load_model_from_xml(xml_str: str) -> PyMjModel:
    return _load(xml_str, os.getcwd())


def load_model_from_path(path: str) -> PyMjModel:
    if str(path).endswith(".mjb"):
        with open(path, "rb") as file:
            return load_model_from_mjb(file.read())
    return _load(old_xml.text_of(path), os.path.dirname(os.path.abspath(path)))


def load_model_from_mjb(mjb_bytes: bytes) -> PyMjModel:
    try:
        return _as_old(mujoco.MjModel.from_binary_path("model.mjb", {"model.mjb": mjb_bytes}))
    except ValueError as error:
        raise UserError(f"Only the MuJoCo that wrote a binary model can read it. Load the XML. ({error})") from None


def _mjb(model: Any) -> bytes:
    buffer = np.empty(mujoco.mj_sizeModel(model), np.uint8)
    mujoco.mj_saveModel(model, None, buffer)
    return buffer.tobytes()


def _xml(model: Any) -> str:
    if model not in _sources:
        raise UserError("get_xml() needs the model that was loaded from XML, and this is a copy or a binary one.")
    spec = _sources[model]()
    first = spec.compile()
    spec.option.timestep, spec.option.gravity = model.opt.timestep, model.opt.gravity
    for name in dir(first):
        # Of the equalities, a robot's set-up changes the welds, and does so again in a model that is loaded anew.
        if name != "eq_data" and isinstance(old := getattr(first, name), np.ndarray):
            new, (kind, _, field) = getattr(model, name), name.partition("_")
            for row in np.unique(np.nonzero((new != old) & (old == old))[0]):
                if name not in _SAVED:
                    raise UserError(f"get_xml() cannot write a change of {name}. get_mjb() keeps every number.")
                part = getattr(spec, _PARTS[kind])[row]
                setattr(part, field, new[row])
                if field == "quat":
                    part.alt.type = mujoco.mjtOrientation.mjORIENTATION_QUAT
    spec.compile()
    return spec.to_xml()


lookups.MODEL.update(get_mjb=lookups.method(_mjb), get_xml=lookups.method(_xml))
