"""Loading and saving models."""

import os
import weakref
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

from baselines_compat.envs.suites.mujoco_py import lookups, old_xml
from baselines_compat.support.errors import UserError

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


def _as_old(model: mujoco.MjModel) -> PyMjModel:
    old = PyMjModel.__new__(PyMjModel)
    old.__setstate__(model.__getstate__())
    return old


def _load(text: str, folder: str) -> PyMjModel:
    model = _as_old(old_xml.read(text, folder).compile())
    _sources[model] = lambda: old_xml.read(text, folder)
    return model


def remember_file(model: Any, path: str) -> None:
    """For a model that today's code has loaded."""
    _sources[model] = lambda: mujoco.MjSpec.from_file(path)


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
    spec.compile()
    spec.copy_back(model)
    return spec.to_xml()


lookups.MODEL.update(get_mjb=lookups.method(_mjb), get_xml=lookups.method(_xml))
