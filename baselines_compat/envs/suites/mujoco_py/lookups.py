"""mujoco-py's names for the parts of a model and of its data.

MuJoCo's own classes answer to them, so that one object serves a script, gymnasium and MuJoCo's functions.
"""

import functools
import operator
import weakref
from collections.abc import Callable
from typing import Any

import mujoco
import numpy as np

_COUNTS = {"joint": "njnt", "camera": "ncam", "actuator": "nu"}
_KINDS = "body joint geom site light camera actuator sensor tendon mesh".split()
_WIDTHS = {"qpos": (7, 4, 1, 1), "qvel": (6, 3, 1, 1)}  # Of a free, ball, slide and hinge joint.
_JACOBIANS = {"body": mujoco.mj_jacBody, "geom": mujoco.mj_jacGeom, "site": mujoco.mj_jacSite}
_ids: weakref.WeakKeyDictionary[Any, dict[str, dict[str, int]]] = weakref.WeakKeyDictionary()

# What gives each old attribute of a model, or of its data.
MODEL: dict[str, Callable[[Any], Any]] = {}
DATA: dict[str, Callable[[Any], Any]] = {}


def method(function: Callable[..., Any], *first: Any) -> Callable[[Any], Any]:
    return lambda struct: functools.partial(function, *first, struct)


class _Names(tuple):
    def index(self, name: Any, *bounds: Any) -> int:
        """mujoco-py 0.5 had them as bytes."""
        return super().index(name.decode() if isinstance(name, bytes) else name, *bounds)


def _count(kind: str, model: Any) -> int:
    return getattr(model, _COUNTS.get(kind, f"n{kind}"))


def _ids_by_name(kind: str, model: Any) -> dict[str, int]:
    known = _ids.setdefault(model, {})
    if kind not in known:
        names = (_name_of(kind, model, index) for index in range(_count(kind, model)))
        known[kind] = {name: index for index, name in enumerate(names) if name}
    return known[kind]


def _name_of(kind: str, model: Any, index: int) -> str | None:
    if not 0 <= index < _count(kind, model):
        raise ValueError(f"The model has no {kind} number {index}.")
    return mujoco.mj_id2name(model, mujoco.mju_str2Type(kind), index)


def id_of(kind: str, model: Any, name: str) -> int:
    ids = _ids_by_name(kind, model)
    if name not in ids:
        raise ValueError(f"The model has no {kind} named {name!r}. It has {', '.join(ids) or 'none with a name'}.")
    return ids[name]


def _address(field: str, model: Any, name: str) -> int | tuple[int, int]:
    joint = id_of("joint", model, name)
    start = int((model.jnt_qposadr if field == "qpos" else model.jnt_dofadr)[joint])
    width = _WIDTHS[field][model.jnt_type[joint]]
    return start if width == 1 else (start, start + width)


def _place(kind: str, field: str, model: Any, name: str) -> int | slice:
    """Where an object's numbers are in an array of the data."""
    if field in _WIDTHS:
        address = _address(field, model, name)
        return address if isinstance(address, int) else slice(*address)
    if kind == "sensor":
        return model.sensor_adr[id_of(kind, model, name)]
    if kind != "mocap":
        return id_of(kind, model, name)
    if (index := model.body_mocapid[id_of("body", model, name)]) < 0:
        raise ValueError(f"{name!r} is not a mocap body.")
    return index


def _get(kind: str, field: str, data: Any, name: str) -> Any:
    value = getattr(data, field)[_place(kind, field, data.model, name)]
    return value.reshape(3, 3) if field.endswith("mat") else value


def _set(kind: str, field: str, data: Any, name: str, value: Any) -> None:
    place = _place(kind, field, data.model, name)
    getattr(data, field)[place] = np.squeeze(value)


def _motion(kind: str, what: str, data: Any, index: int) -> np.ndarray:
    """`what` is jacp, jacr, xvelp or xvelr."""
    jacobian = np.zeros((3, data.model.nv))
    _JACOBIANS[kind](data.model, data, *((jacobian, None) if what.endswith("p") else (None, jacobian)), index)
    return jacobian.ravel() if what.startswith("jac") else jacobian @ data.qvel


def _get_motion(kind: str, what: str, data: Any, name: str, jacp: Any = None, jacr: Any = None) -> np.ndarray:
    result = _motion(kind, what, data, id_of(kind, data.model, name))
    if (out := jacr if jacp is None else jacp) is None:
        return result
    out[:] = result
    return out


def _motions(kind: str, what: str, data: Any) -> np.ndarray:
    return np.array([_motion(kind, what, data, index) for index in range(_count(kind, data.model))])


def _add_kind(kind: str) -> None:
    MODEL[f"{kind}_names"] = lambda model: _Names(_ids_by_name(kind, model))
    MODEL[f"{kind}_name2id"], MODEL[f"{kind}_id2name"] = method(id_of, kind), method(_name_of, kind)
    MODEL[f"_{kind}_name2id"] = functools.partial(_ids_by_name, kind)
    MODEL[f"_{kind}_id2name"] = lambda model: {at: _name_of(kind, model, at) for at in range(_count(kind, model))}


for _kind in _KINDS:
    _add_kind(_kind)
for _field in _WIDTHS:
    MODEL[f"get_joint_{_field}_addr"] = method(_address, _field)
for _kind, _prefix, _fields in (
    ("body", "", "xpos xquat xmat xipos ximat"),
    ("joint", "", "qpos qvel xanchor xaxis"),
    ("geom", "geom_", "xpos xmat"),
    ("site", "site_", "xpos xmat"),
    ("camera", "cam_", "xpos xmat"),
    ("light", "light_", "xpos xdir"),
    ("mocap", "mocap_", "pos quat"),
):
    for _field in _fields.split():
        DATA[f"get_{_kind}_{_field}"] = DATA[f"get_{_prefix}{_field}"] = method(_get, _kind, _prefix + _field)
        if _kind == "mocap" or _field in _WIDTHS:
            DATA[f"set_{_kind}_{_field}"] = method(_set, _kind, _prefix + _field)
for _kind in _JACOBIANS:
    for _field in ("jacp", "jacr", "xvelp", "xvelr"):
        DATA[f"get_{_kind}_{_field}"] = method(_get_motion, _kind, _field)
        DATA[f"{_kind}_{_field}"] = functools.partial(_motions, _kind, _field)

MODEL.update(eq_active=operator.attrgetter("eq_active0"), tex_rgb=operator.attrgetter("tex_data"))
DATA.update({f"body_{field}": operator.attrgetter(field) for field in ("xpos", "xquat", "xmat")})
DATA.update(
    get_sensor=method(_get, "sensor", "sensordata"),
    get_sensordata=method(_get, "sensor", "sensordata"),
    com_subtree=operator.attrgetter("subtree_com"),
    qfrc_unc=operator.attrgetter("qfrc_smooth"),
    qacc_unc=operator.attrgetter("qacc_smooth"),
    solver_iter=lambda data: int(data.solver_niter[0]),
    active_contacts_efc_pos=lambda data: data.efc_pos[data.ne :],
)


def _answer_from(table: dict[str, Callable[[Any], Any]], cls: Any) -> None:
    def find(struct: Any, name: str) -> Any:
        if name not in table:
            raise AttributeError(f"MuJoCo {mujoco.__version__}'s {cls.__name__} has no attribute {name!r}")
        return table[name](struct)

    cls.__getattr__ = find


_answer_from(MODEL, mujoco.MjModel)
_answer_from(DATA, mujoco.MjData)
