"""`MjSim`, its states and its pools."""

import contextlib
import copy
import pickle
import weakref
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import mujoco
import numpy as np

from baselines_compat.envs.suites import mujoco_clock
from baselines_compat.envs.suites.mujoco_py import lookups, models
from baselines_compat.envs.suites.mujoco_py.viewers import MjRenderContextOffscreen, MjViewer
from baselines_compat.support.errors import UserError

_sims: weakref.WeakValueDictionary[int, "MjSim"] = weakref.WeakValueDictionary()  # By the id of the model.
_ignoring: list[None] = []
PyMjData = mujoco.MjData


class MujocoException(Exception):
    """MuJoCo has given a warning, as it does when a simulation becomes unstable."""


@contextlib.contextmanager
def ignore_mujoco_warnings() -> Iterator[None]:
    _ignoring.append(None)
    try:
        yield
    finally:
        _ignoring.pop()


class _WithoutControls(mujoco.MjData):
    """Scripts ask whether `ctrl` is None, to learn whether the model has actuators."""

    ctrl = None

    def __deepcopy__(self, memo: Any) -> Any:
        return pickle.loads(pickle.dumps(self))  # MuJoCo's own copy would have its class.


class MjSimState(NamedTuple):
    time: float
    qpos: np.ndarray
    qvel: np.ndarray
    act: np.ndarray | None
    udd_state: dict[str, Any]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MjSimState) and np.array_equal(self.flatten(), other.flatten())

    def __ne__(self, other: object) -> bool:
        return not self == other

    def flatten(self) -> np.ndarray:
        own = (self.udd_state[key] for key in sorted(self.udd_state))
        return np.concatenate([np.ravel(part) for part in (*self[:4], *own) if part is not None])

    @staticmethod
    def from_flattened(array: np.ndarray, sim: "MjSim") -> "MjSimState":
        model, own = sim.model, dict(sorted(sim.udd_state.items()))
        ends = np.cumsum([1, model.nq, model.nv, model.na, *map(np.size, own.values())])
        if len(array) < ends[-1]:
            raise ValueError(f"A state of this model has {ends[-1]} numbers, and not {len(array)}.")
        time, qpos, qvel, act, *parts = np.split(np.asarray(array), ends)
        own = {key: part.reshape(np.shape(own[key]))[()] for key, part in zip(own, parts, strict=False)}
        return MjSimState(time[0], qpos, qvel, act if model.na else None, own)


class MjSim:
    """A model with its data. Each step also works out the contact forces, as MuJoCo 1.5 did."""

    _STATE_KEYS = "model data nsubsteps udd_callback render_callback extras udd_state render_contexts _known_to"

    def __init__(
        self,
        model: Any,
        data: Any = None,
        nsubsteps: int = 1,
        udd_callback: Callable[["MjSim"], dict[str, Any]] | None = None,
        substep_callback: Any = None,
        userdata_names: Any = None,
        render_callback: Callable[..., None] | None = None,
    ) -> None:
        if substep_callback or userdata_names:
            raise UserError("MjSim takes no substep_callback or userdata_names. Step it one substep at a time.")
        self.model, self.data = model, data or (PyMjData if model.nu else _WithoutControls)(model)
        mujoco_clock.stop()
        self.nsubsteps, self.udd_callback, self.render_callback = nsubsteps, udd_callback, render_callback
        self.extras: dict[str, Any] = {}
        self.udd_state: dict[str, Any] = {}
        self.render_contexts: list[Any] = []
        self._known_to = self.model
        self.step_udd()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, render_contexts=[])
        self._known_to = self.model

    @property
    def _known_to(self) -> Any:
        """The model whose `data` this sim has. Whatever makes a sim sets it, a checkpoint too."""
        return self.model

    @_known_to.setter
    def _known_to(self, model: Any) -> None:
        _sims[id(model)] = self

    def _run(self, function: Callable[..., None], *args: int) -> None:
        model, data = self.model, self.data
        if model.neq:  # Scripts switch equalities in the model, which today holds only their first values.
            data.eq_active = model.eq_active0
        function(model, data, *args)
        counts = data.warning.number
        if np.count_nonzero(counts):
            kind = int(counts.argmax())
            counts[:] = 0
            if not _ignoring:
                text = mujoco.mju_warningText(kind, data.warning[kind].lastinfo)
                raise MujocoException(f"Got MuJoCo Warning: {text}")

    def step(self, with_udd: bool = True) -> None:
        if with_udd:
            self.step_udd()
        self._run(mujoco.mj_step, self.nsubsteps)
        mujoco.mj_rnePostConstraint(self.model, self.data)

    def step_udd(self) -> None:
        if self.udd_callback:
            self.udd_state = self.udd_callback(self)

    def forward(self) -> None:
        self._run(mujoco.mj_forward)

    def set_constants(self) -> None:
        self._run(mujoco.mj_setConst)

    def reset(self) -> None:
        mujoco.mj_resetData(self.model, self.data)
        self.udd_state = {}
        self.step_udd()

    def get_state(self) -> MjSimState:
        data = self.data
        act = data.act.copy() if self.model.na else None
        return MjSimState(data.time, data.qpos.copy(), data.qvel.copy(), act, copy.deepcopy(self.udd_state))

    def set_state(self, value: MjSimState) -> None:
        data = self.data
        data.time, data.qpos[:], data.qvel[:] = value.time, value.qpos, value.qvel
        if self.model.na:
            data.act[:] = value.act
        self.udd_state = copy.deepcopy(value.udd_state)

    def set_state_from_flattened(self, value: np.ndarray) -> None:
        self.set_state(MjSimState.from_flattened(value, self))

    def save(self, file: Any, format: str = "xml", keep_inertials: bool = False) -> None:
        file.write(getattr(self.model, f"get_{format}")())

    def ray(self, pnt: Any, vec: Any, include_static_geoms: bool = True, exclude_body: int = -1) -> tuple[float, Any]:
        geom = np.zeros(1, np.int32)
        distance = mujoco.mj_ray(self.model, self.data, pnt, vec, None, include_static_geoms, exclude_body, geom)
        return distance, self.model.geom_id2name(geom[0]) if geom[0] >= 0 else None

    def add_render_context(self, render_context: Any) -> None:
        if render_context not in self.render_contexts:
            self.render_contexts.append(render_context)

    @property
    def _render_context_offscreen(self) -> Any:
        return next((each for each in self.render_contexts if each.offscreen), None)

    @property
    def _render_context_window(self) -> Any:
        return next((each for each in self.render_contexts if not each.offscreen), None)

    def render(
        self,
        width: int | None = None,
        height: int | None = None,
        *,
        camera_name: str | None = None,
        depth: bool = False,
        mode: str = "offscreen",
        device_id: int = -1,
        segmentation: bool = False,
    ) -> Any:
        """The picture is upside down."""
        if mode == "window":
            return (self._render_context_window or MjViewer(self)).render()
        if mode != "offscreen":
            raise ValueError(f"The mode is 'offscreen' or 'window', and not {mode!r}.")
        context = self._render_context_offscreen or MjRenderContextOffscreen(self, device_id)
        camera = None if camera_name is None else self.model.camera_name2id(camera_name)
        context.render(width, height, camera, segmentation)
        return context.read_pixels(width, height, depth, segmentation)


class MjSimPool:
    """Its sims take turns."""

    def __init__(self, sims: list[MjSim], nsubsteps: int = 1) -> None:
        self.sims, self.nsubsteps = sims, nsubsteps

    @staticmethod
    def create_from_sim(sim: MjSim, nsims: int) -> "MjSimPool":
        sims = [MjSim(sim.model, udd_callback=sim.udd_callback) for _ in range(nsims)]
        return MjSimPool(sims, sim.nsubsteps)

    def reset(self, nsims: int | None = None) -> None:
        for sim in self.sims[:nsims]:
            sim.reset()

    def forward(self, nsims: int | None = None) -> None:
        for sim in self.sims[:nsims]:
            sim.forward()

    def step(self, nsims: int | None = None, with_udd: bool = True) -> None:
        for sim in self.sims[:nsims]:
            if with_udd:
                sim.step_udd()
            sim._run(mujoco.mj_step, self.nsubsteps)
            mujoco.mj_rnePostConstraint(sim.model, sim.data)


class Columns:
    """mujoco-py 0.5's `model.data`. Reading gives a copy that cannot be changed, with a vector as a column."""

    def __init__(self, data: Any) -> None:
        vars(self)["_data"] = data

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(self._data, name)
        if isinstance(value, np.ndarray):
            value = np.array(value[:, None] if value.ndim == 1 else value)
            value.flags.writeable = False
        return value

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._data, name, np.reshape(value, np.shape(getattr(self._data, name)))[()])


def MjModel(xml_path: str) -> Any:
    """mujoco-py 0.5's model, which holds its own data."""
    model = models.load_model_from_path(xml_path)
    model.own_sim = MjSim(model)
    model.own_sim.forward()
    return model


def _sim_of(model: Any) -> MjSim:
    if id(model) not in _sims:
        raise AttributeError("A model has data, and can step, only as a part of an MjSim or an env.")
    return _sims[id(model)]


lookups.MODEL.update(
    data=lambda model: Columns(_sim_of(model).data),
    step=lambda model: _sim_of(model).step,
    forward=lambda model: _sim_of(model).forward,
    resetData=lambda model: _sim_of(model).reset,
    _compute_subtree=lambda model: _sim_of(model).forward,
)
