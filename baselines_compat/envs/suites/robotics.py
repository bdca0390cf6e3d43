"""The Fetch and Shadow Hand envs, from gymnasium-robotics."""

from typing import Any

from baselines_compat.envs.core import GoalEnv, Step
from baselines_compat.envs.suites.mujoco import Simulated
from baselines_compat.envs.suites.mujoco_py.sim import MjSimState


class RobotEnv(Simulated, GoalEnv):
    needs = ("gymnasium_robotics", "robotics")
    positional: tuple[str, ...] = ("reward_type",)

    def _first_observation(self) -> Any:
        self._bare.goal = self._bare._sample_goal()
        return dict(sorted(self._bare._get_obs().items()))

    def step(self, action: Any) -> Step:
        # Scripts switch the welds in the model, and the successor steps without our `sim`.
        self._bare.data.eq_active = self._bare.model.eq_active0
        return super().step(action)

    @property
    def initial_state(self) -> MjSimState:
        bare = self._bare
        return MjSimState(bare.initial_time, bare.initial_qpos, bare.initial_qvel, None, {})

    @initial_state.setter
    def initial_state(self, state: MjSimState) -> None:
        self.initial_time, self.initial_qpos, self.initial_qvel = state[:3]

    def viewer_setup(self) -> None:
        self._viewer_setup()

    _viewer_setup = Simulated.viewer_setup

    def compute_reward(self, achieved_goal: Any, desired_goal: Any, info: Any) -> Any:
        bare = self._bare
        if type(self).compute_reward is RobotEnv.compute_reward:
            return bare.compute_reward(achieved_goal, desired_goal, info)
        # A subclass has called this from its own method, which the successor holds too.
        return type(bare).compute_reward(bare, achieved_goal, desired_goal, info)


class FetchPickAndPlaceEnv(RobotEnv):
    today = "FetchPickAndPlace"


class FetchPushEnv(RobotEnv):
    today = "FetchPush"


class FetchReachEnv(RobotEnv):
    today = "FetchReach"


class FetchSlideEnv(RobotEnv):
    today = "FetchSlide"


class HandReachEnv(RobotEnv):
    today, positional = "HandReach", ()


class HandBlockEnv(RobotEnv):
    today, positional = "HandManipulateBlock", ()


class HandEggEnv(HandBlockEnv):
    today = "HandManipulateEgg"


class HandPenEnv(HandBlockEnv):
    today = "HandManipulatePen"
