"""Old gym's `MujocoEnv`."""

import functools
import os
from collections import OrderedDict
from typing import Any

import mujoco
import numpy as np

from baselines_compat.envs import seeding, spaces
from baselines_compat.envs.core import Env
from baselines_compat.envs.early_hooks import calling
from baselines_compat.envs.suites import MUJOCO_FILE
from baselines_compat.envs.suites.mujoco_py.models import load_model_from_path
from baselines_compat.envs.suites.mujoco_py.sim import MjSim
from baselines_compat.envs.suites.mujoco_py.viewers import MjRenderContextOffscreen, MjViewer
from baselines_compat.support.user_code import is_ours

DEFAULT_SIZE = 500
ASSETS = os.path.join(os.path.dirname(MUJOCO_FILE), "assets")


def convert_observation_to_space(observation: Any) -> spaces.Space:
    if isinstance(observation, dict):
        return spaces.Dict(OrderedDict((key, convert_observation_to_space(part)) for key, part in observation.items()))
    return spaces.Box(-np.inf, np.inf, np.shape(observation), np.asarray(observation).dtype)


class Drawn(Env):
    """An env with a `sim`, which it can draw."""

    sim: Any
    dt: Any
    viewer: Any = None

    def seed(self, seed: int | None = None) -> list[int]:
        self.np_random, seed = seeding.np_random(seed)
        return [seed]

    def _set_metadata(self) -> None:
        modes = ["human", "rgb_array", "depth_array"]
        self.metadata = {"render.modes": modes, "video.frames_per_second": round(1 / self.dt)}

    def viewer_setup(self) -> None:
        """Place `self.viewer.cam`."""

    def _get_viewer(self, mode: str = "human") -> Any:
        sim, viewers = self.sim, vars(self).setdefault("_viewers", {})
        self.viewer = viewers.get(mode)
        if self.viewer is None or self.viewer.sim is not sim:
            self.viewer = viewers[mode] = MjViewer(sim) if mode == "human" else MjRenderContextOffscreen(sim)
            self.viewer_setup()
        return self.viewer

    def _draw_frame(self, mode: str, width: int, height: int, camera_id: int | None = None) -> Any:
        if mode not in ("human", "rgb_array", "depth_array"):
            raise ValueError(f"A MuJoCo env renders as human, rgb_array or depth_array, and not as {mode}.")
        viewer = self._get_viewer(mode)
        if mode == "human":
            return viewer.render()
        viewer.render(width, height, camera_id)
        return viewer.read_pixels(width, height)[mode == "depth_array"][::-1]

    def close(self) -> None:
        for viewer in vars(self).get("_viewers", {}).values():
            viewer.close()
        vars(self).update(viewer=None, _viewers={})


def mass_center(model: Any, sim: MjSim) -> np.ndarray:
    return np.average(sim.data.xipos, axis=0, weights=model.body_mass)[:2]


def mass_center_x(model: Any, sim: MjSim) -> float:
    return mass_center(model, sim)[0]


def _centre_of_subtree(env: Any, body_name: str) -> np.ndarray:
    return env.sim.data.subtree_com[env.model.body_name2id(body_name)].copy()


class MujocoEnv(Drawn):
    """A subclass defines `step` and `reset_model`. Its observation space is that of a first step, with no action."""

    _is_early = False  # Whether it was written for gym 0.9 and mujoco-py 0.5, which called `_step`.

    def __init_subclass__(cls, **kwargs: Any) -> None:
        is_early = "_step" in vars(cls) and is_ours(cls.step.__module__) and not is_ours(cls.__module__)
        super().__init_subclass__(**kwargs)
        if is_early:
            cls._is_early = True
            if is_ours(cls.get_body_com.__module__):
                cls.get_body_com = _centre_of_subtree  # type: ignore[assignment]
        for name in ("step", "reset", "seed", "render") if cls._is_early else ():
            if f"_{name}" in vars(cls) and name not in vars(cls):
                setattr(cls, name, calling(f"_{name}"))

    def __init__(self, model_path: str, frame_skip: int, rgb_rendering_tracking: bool = True) -> None:
        self._load_simulation(model_path, frame_skip)
        self.rgb_rendering_tracking = rgb_rendering_tracking
        MujocoEnv.seed(self)
        self._set_observation_space(self.step(np.zeros(self.action_space.shape, self.action_space.dtype))[0])
        self.seed()

    def _load_simulation(self, model_path: str, frame_skip: int) -> None:
        # gymnasium keeps the pusher of old, whose object is too light for today's MuJoCo.
        path = os.path.join(ASSETS, "pusher_v5.xml" if model_path == "pusher.xml" else model_path)
        self.frame_skip, self.model = frame_skip, load_model_from_path(path)
        self.sim = MjSim(self.model)
        self.data = self.sim.data
        self.init_qpos, self.init_qvel = self.data.qpos.copy(), self.data.qvel.copy()
        if self._is_early:
            self.sim.forward()
            self._use_columns()
        self._set_metadata()
        self._set_action_space()

    def _use_columns(self) -> None:
        self.data = self.model.data

    def _set_action_space(self) -> spaces.Space:
        low, high = self.model.actuator_ctrlrange.astype(np.float32).T
        self.action_space = spaces.Box(low, high, dtype=np.float32)
        return self.action_space

    def _set_observation_space(self, observation: Any) -> spaces.Space:
        self.observation_space = convert_observation_to_space(observation)
        return self.observation_space

    @functools.cached_property
    def obs_dim(self) -> int:
        return int(np.prod(self.observation_space.shape))

    def reset_model(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} does not define reset_model()")

    def reset(self) -> Any:
        self.sim.reset()
        return self.reset_model()

    _reset, _seed = reset, Drawn.seed

    @property
    def dt(self) -> float:
        return self.model.opt.timestep * self.frame_skip

    def set_state(self, qpos: np.ndarray, qvel: np.ndarray) -> None:
        sim = self.sim
        assert np.shape(qpos) == (sim.model.nq,) and np.shape(qvel) == (sim.model.nv,)
        sim.data.qpos[:], sim.data.qvel[:] = qpos, qvel
        sim.forward()

    def do_simulation(self, ctrl: Any, n_frames: int) -> None:
        sim = self.sim
        sim.data.ctrl[:] = np.ravel(ctrl) if self._is_early else ctrl
        for _ in range(n_frames):
            sim.step()

    def state_vector(self) -> np.ndarray:
        return np.concatenate([self.sim.data.qpos, self.sim.data.qvel])

    def get_body_com(self, body_name: str) -> np.ndarray:
        return self.sim.data.get_body_xpos(body_name)

    def get_body_comvel(self, body_name: str) -> np.ndarray:
        mujoco.mj_subtreeVel(self.sim.model, self.sim.data)
        return self.sim.data.subtree_linvel[self.model.body_name2id(body_name)].copy()

    def get_body_xmat(self, body_name: str) -> np.ndarray:
        return self.sim.data.get_body_xmat(body_name).copy()

    def render(
        self,
        mode: str = "human",
        width: int = DEFAULT_SIZE,
        height: int = DEFAULT_SIZE,
        camera_id: int | None = None,
        camera_name: str | None = None,
        close: bool = False,
    ) -> Any:
        if close:
            return Drawn.close(self)
        if camera_name is not None and camera_id is not None:
            raise ValueError("Give camera_id or camera_name, and not both.")
        if camera_name is not None:
            camera_id = self.model.camera_name2id(camera_name)
        elif camera_id is None and mode == "rgb_array" and getattr(self, "rgb_rendering_tracking", True):
            camera_id = self.model._camera_name2id.get("track")
        return self._draw_frame(mode, width, height, camera_id)

    _render = render
