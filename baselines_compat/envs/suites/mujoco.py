"""The MuJoCo envs. gymnasium's `-v4` ones have the old shapes, where `-v5` changed some."""

import contextlib
import inspect
import types
from collections.abc import Sequence
from typing import Any

import numpy as np

from baselines_compat.envs.core import Step
from baselines_compat.envs.suites.mujoco_py import models
from baselines_compat.envs.suites.mujoco_py.env import DEFAULT_SIZE, MujocoEnv
from baselines_compat.envs.suites.mujoco_py.sim import MjSim
from baselines_compat.envs.suites.revived import Revived
from baselines_compat.support.errors import UserError
from baselines_compat.support.user_code import is_ours

_NOT_IN_V3 = ("xml_file", "use_contact_forces", "kwargs")


class Simulated(Revived, MujocoEnv):
    """The successor plays the task, on the model and the data that a script sees as `sim`."""

    _STATE_KEYS = "observation_space rgb_rendering_tracking _is_whole"
    _known_sim: Any = None
    rgb_rendering_tracking = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs |= dict(zip(self._argument_names()[: len(args)], args, strict=True))
        if "rgb_rendering_tracking" in kwargs:
            self.rgb_rendering_tracking = kwargs.pop("rgb_rendering_tracking")
        xml_file = kwargs.pop("xml_file", None)
        self._make_successor(**kwargs)
        if xml_file:
            super()._load_simulation(xml_file, self.frame_skip)
        self._settle_spaces(has_changed=bool(xml_file))

    def _argument_names(self) -> Sequence[str]:
        """A `-v3` env took its file, and then what its successor takes."""
        if self.today.endswith("-v4") and not self.positional:
            import gymnasium

            successor = gymnasium.envs.registration.load_env_creator(str(gymnasium.registry[self.today].entry_point))
            names = [name for name in inspect.signature(successor).parameters if name not in _NOT_IN_V3]
            return ["xml_file", *names, "rgb_rendering_tracking"]
        return self.positional

    def _make_successor(self, *args: Any, **kwargs: Any) -> None:
        for name in ("model", "data", "frame_skip", "init_qpos", "init_qvel", "np_random"):
            vars(self).pop(name, None)  # The old constructor assigned these, and here they are the successor's.
        kwargs = {"width": DEFAULT_SIZE, "height": DEFAULT_SIZE} | kwargs
        super()._make_successor(*args, **kwargs)
        models.remember_file(self._bare.model, self._bare.fullpath)
        self._adapt_successor()

    def _load_simulation(self, model_path: str, frame_skip: int) -> None:
        """A subclass has passed over its parent's constructor, to give `MujocoEnv`'s a model of its own."""
        if "_bare" not in vars(self):
            self._make_successor()
            for name in [name for name in vars(self) if name.startswith("_") and name in vars(self._bare)]:
                setattr(self._bare, name, vars(self).pop(name))
        super()._load_simulation(model_path, frame_skip)

    def _use_columns(self) -> None:
        """The successor needs today's."""

    def _adapt_successor(self) -> None:
        self.sim._known_to = self.model
        # The successor's `do_simulation` only adds a check of the shape, where old gym broadcast the action.
        if simulate := getattr(self._bare, "_step_mujoco_simulation", None):
            vars(self._bare).setdefault("do_simulation", simulate)

    @property
    def sim(self) -> MjSim:
        bare = self._bare
        if self._known_sim is None or self._known_sim.data is not bare.data:
            self._known_sim = MjSim(bare.model, bare.data, getattr(bare, "n_substeps", 1))
        return self._known_sim

    @sim.setter
    def sim(self, sim: MjSim) -> None:
        self._known_sim, self._bare.model, self._bare.data = sim, sim.model, sim.data

    def __getattr__(self, name: str) -> Any:
        return super().__getattr__("terminated" if name == "done" else name)

    def reset_model(self) -> Any:
        return type(self._bare).reset_model(self._bare)

    def _step(self, action: Any) -> Any:
        return next(cls for cls in type(self).__mro__ if is_ours(cls.__module__)).step(self, action)  # type: ignore

    def _measure_spaces(self) -> None:
        # A subclass that is not ready for this until its own `__init__` ends must set its space there.
        with contextlib.suppress(AttributeError):
            self._set_observation_space(self._first_observation())

    def _first_observation(self) -> Any:
        return self.step(np.zeros(self.action_space.shape, self.action_space.dtype))[0]

    def viewer_setup(self) -> None:
        for name, value in (self._bare.mujoco_renderer.default_cam_config or {}).items():
            setattr(self.viewer.cam, name, value)

    def render(self, mode: str = "human", width: Any = None, height: Any = None, *args: Any, **options: Any) -> Any:
        """What the env was made with comes before the defaults."""
        bare = self._bare
        if not (args or options):
            options = {name: getattr(bare, name, None) for name in ("camera_id", "camera_name")}
        if hasattr(bare, "_render_callback"):
            bare._render_callback()
        mode = bare.render_mode or mode if mode == "human" else mode
        return MujocoEnv.render(self, mode, width or bare.width, height or bare.height, *args, **options)

    def close(self) -> None:
        MujocoEnv.close(self)
        super().close()

    def __getstate__(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """gymnasium's own copy of the env is made anew, and so is at rest."""
        parts = vars(self._bare).items()
        unfit = (types.ModuleType, type(self._bare.mujoco_renderer))
        return vars(self), {name: part for name, part in parts if not (callable(part) or isinstance(part, unfit))}

    def __setstate__(self, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
        # An earlier release's pickle has only the first part.
        own, simulation = state if isinstance(state, tuple) else (state, {})
        vars(self).update(own)
        vars(self._bare).update(simulation)
        self._hand_over_overrides()
        self._adapt_successor()

    @property
    def _is_whole(self) -> bool:
        """It never changes, so only a checkpoint that makes this env sets it, once the successor is there."""
        return True

    @_is_whole.setter
    def _is_whole(self, _: bool) -> None:
        self._complete()
        self._adapt_successor()


class AntEnv(Simulated):
    today, settings = "Ant-v4", {"use_contact_forces": True}

    def step(self, action: Any) -> Step:
        result = super().step(action)
        if self._bare._use_contact_forces:  # The successor then reports the cost of contacts as that of control.
            result[3].update(reward_contact=result[3]["reward_ctrl"], reward_ctrl=-self._bare.control_cost(action))
        return result


class HalfCheetahEnv(Simulated):
    today = "HalfCheetah-v4"


class HopperEnv(Simulated):
    today = "Hopper-v4"


class HumanoidEnv(Simulated):
    today = "Humanoid-v4"
    positional = tuple(
        """xml_file forward_reward_weight ctrl_cost_weight contact_cost_weight contact_cost_range healthy_reward
        terminate_when_unhealthy healthy_z_range reset_noise_scale exclude_current_positions_from_observation
        rgb_rendering_tracking""".split()
    )

    _STATE_KEYS = "_contact_cost_weight _contact_cost_range"
    _contact_cost_weight, _contact_cost_range = 5e-7, (-np.inf, 10.0)

    def _make_successor(self, **kwargs: Any) -> None:  # type: ignore[override]
        for name in kwargs.keys() & {"contact_cost_weight", "contact_cost_range"}:
            value = kwargs.pop(name)
            if type(self).step is HumanoidEnv.step and not np.array_equal(value, getattr(HumanoidEnv, f"_{name}")):
                raise UserError(f"{name} has no effect: Humanoid pays nothing for contacts, as on MuJoCo 2.")
            setattr(self, f"_{name}", value)
        super()._make_successor(**kwargs)

    def step(self, action: Any) -> Step:
        result = super().step(action)
        result[3]["reward_impact"] = 0.0
        return result

    @property
    def contact_cost(self) -> float:
        return np.clip(self._contact_cost_weight * np.square(self.data.cfrc_ext).sum(), *self._contact_cost_range)


class HumanoidStandupEnv(Simulated):
    today = "HumanoidStandup-v4"


class InvertedDoublePendulumEnv(Simulated):
    today = "InvertedDoublePendulum-v4"


class InvertedPendulumEnv(Simulated):
    today = "InvertedPendulum-v4"


class PusherEnv(Simulated):
    today = "Pusher-v5"  # Pusher-v4 does not run on MuJoCo 3.


class ReacherEnv(Simulated):
    today = "Reacher-v4"


class SwimmerEnv(Simulated):
    today = "Swimmer-v4"


class Walker2dEnv(Simulated):
    today = "Walker2d-v4"
