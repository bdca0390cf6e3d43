"""Old gym's bases of robots. gymnasium-robotics still has their tasks' methods for mujoco-py."""

import functools
import importlib
import os
from typing import Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.envs.core import GoalEnv, Step
from baselines_compat.envs.suites.mujoco_py.env import DEFAULT_SIZE, Drawn
from baselines_compat.envs.suites.mujoco_py.models import load_model_from_path
from baselines_compat.envs.suites.mujoco_py.sim import MjSim
from baselines_compat.envs.suites.revived import import_quietly
from baselines_compat.support.errors import UserError


@functools.cache
def _today(module: str) -> Any:
    import_quietly("gymnasium_robotics", "robotics")
    return importlib.import_module(f"gymnasium_robotics.{module}")


def goal_distance(goal_a: np.ndarray, goal_b: np.ndarray) -> Any:
    return np.linalg.norm(goal_a - goal_b, axis=-1)


def ctrl_set_action(sim: MjSim, action: np.ndarray) -> None:
    if sim.model.nu:  # A built-in env's `ctrl` is never None, as gymnasium-robotics expects of mujoco-py's.
        _today("utils.mujoco_py_utils").ctrl_set_action(sim, action)


class RobotEnv(Drawn, GoalEnv):
    """A subclass defines `_get_obs`, `_set_action`, `_is_success`, `_sample_goal` and `compute_reward`."""

    _get_obs: Any
    _set_action: Any
    _is_success: Any
    _sample_goal: Any

    def __init__(self, model_path: str, initial_qpos: Any, n_actions: int, n_substeps: int) -> None:
        if not os.path.isabs(model_path):
            model_path = os.path.join(_today("envs").__path__[0], "assets", model_path)
        self.sim = MjSim(load_model_from_path(model_path), nsubsteps=n_substeps)
        self._set_metadata()
        self.seed()
        self._env_setup(initial_qpos=initial_qpos)
        self.initial_state = self.sim.get_state()
        self.goal = self._sample_goal()
        first = self._get_obs()
        goal, observation = (
            spaces.Box(-np.inf, np.inf, first[key].shape, np.float32) for key in ("achieved_goal", "observation")
        )
        self.action_space = spaces.Box(-1.0, 1.0, (n_actions,), np.float32)
        self.observation_space = spaces.Dict({"desired_goal": goal, "achieved_goal": goal, "observation": observation})

    @property
    def dt(self) -> float:
        return self.sim.model.opt.timestep * self.sim.nsubsteps

    def step(self, action: Any) -> Step:
        self._set_action(np.clip(action, self.action_space.low, self.action_space.high))
        self.sim.step()
        self._step_callback()
        observation = self._get_obs()
        achieved = observation["achieved_goal"]
        info = {"is_success": self._is_success(achieved, self.goal)}
        return observation, self.compute_reward(achieved, self.goal, info), False, info

    def reset(self) -> Any:
        while not self._reset_sim():
            pass
        # Without the solver's last guess, an episode follows from its seed, and so a launcher can resume it.
        self.sim.data.qacc_warmstart[:] = 0
        self.goal = self._sample_goal().copy()
        return self._get_obs()

    def render(self, mode: str = "human", width: int = DEFAULT_SIZE, height: int = DEFAULT_SIZE) -> Any:
        self._render_callback()
        return self._draw_frame(mode, width, height)

    def viewer_setup(self) -> None:
        self._viewer_setup()

    def _reset_sim(self) -> bool:
        self.sim.set_state(self.initial_state)
        self.sim.forward()
        return True

    def _env_setup(self, initial_qpos: Any) -> None:
        """Bring the simulation into the state from which each episode starts."""

    def _viewer_setup(self) -> None:
        """Place `self.viewer.cam`."""

    def _render_callback(self) -> None:
        """Runs before each picture."""

    def _step_callback(self) -> None:
        """Runs after each step of the simulation."""


def _fetchs(name: str) -> Any:
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return getattr(_fetch(), name)(self, *args, **kwargs)

    return method


def _fetch() -> Any:
    return _today("envs.fetch.fetch_env").MujocoPyFetchEnv


class FetchEnv(RobotEnv):
    def __init__(
        self,
        model_path: str,
        n_substeps: int,
        gripper_extra_height: float,
        block_gripper: bool,
        has_object: bool,
        target_in_the_air: bool,
        target_offset: Any,
        obj_range: float,
        target_range: float,
        distance_threshold: float,
        initial_qpos: dict[str, Any],
        reward_type: str,
    ) -> None:
        if not isinstance(self, FetchEnv):
            raise UserError(f"{type(self).__name__} has a model of its own, so derive it from FetchEnv alone.")
        self.gripper_extra_height, self.block_gripper, self.has_object = gripper_extra_height, block_gripper, has_object
        self.target_in_the_air, self.target_offset, self.target_range = target_in_the_air, target_offset, target_range
        self.obj_range, self.distance_threshold, self.reward_type = obj_range, distance_threshold, reward_type
        super().__init__(model_path, initial_qpos, 4, n_substeps)

    _utils: Any = property(lambda _: _today("utils.mujoco_py_utils"))

    def _set_action(self, action: np.ndarray) -> None:
        action = _fetch().__base__._set_action(self, action)
        self._utils.ctrl_set_action(self.sim, action)
        self._utils.mocap_set_action(self.sim, action)


for _name in """compute_reward generate_mujoco_observations _env_setup _get_gripper_xpos _get_obs _is_success
    _render_callback _reset_sim _sample_goal _step_callback _viewer_setup""".split():
    setattr(FetchEnv, _name, _fetchs(_name))


class HandEnv(RobotEnv):
    def __init__(self, model_path: str, n_substeps: int, initial_qpos: dict[str, Any], relative_control: bool) -> None:
        self.relative_control = relative_control
        super().__init__(model_path, initial_qpos, 20, n_substeps)

    def _set_action(self, action: np.ndarray) -> None:
        """An action of 1 is half an actuator's range above its middle, or above where its joints are."""
        model, data = self.sim.model, self.sim.data
        low, high = model.actuator_ctrlrange.T
        centre = (low + high) / 2
        for index, actuator in enumerate(model.actuator_names if self.relative_control else ()):
            joint = actuator.replace(":A_", ":")
            # A finger's last two joints share an actuator.
            centre[index] = data.get_joint_qpos(joint)
            centre[index] += data.get_joint_qpos(f"{joint[:-1]}0") if joint.endswith("FJ1") else 0
        data.ctrl[:] = np.clip(centre + action * (high - low) / 2, low, high)
