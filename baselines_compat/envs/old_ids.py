"""The table of old gym's ids, apart from Atari's."""

import itertools
from collections.abc import Iterator
from typing import Any

_PHYSICS = "runs on today's MuJoCo: the shapes are the old ones, but the physics, and so the returns, differ."
_BOX2D = "runs on gymnasium's version, which has had fixes: the shapes are the old ones, but episodes differ."
_CARDS = "has the old rules, but a seed deals other cards."

# Ids, class, step limit, reward threshold, arguments, and how today's env differs.
_Row = tuple[str, str, int | None, float | None, dict[str, Any], str | None]
_TABLE: list[_Row] = [
    ("CartPole-v0", "classic_control:CartPoleEnv", 200, 195.0, {}, None),
    ("CartPole-v1", "classic_control:CartPoleEnv", 500, 475.0, {}, None),
    ("MountainCar-v0", "classic_control:MountainCarEnv", 200, -110.0, {}, None),
    ("MountainCarContinuous-v0", "classic_control:Continuous_MountainCarEnv", 999, 90.0, {}, None),
    ("Pendulum-v0", "classic_control:PendulumEnv", 200, None, {}, None),
    ("Pendulum-v1", "classic_control:PendulumEnv", 200, None, {"version": 1}, None),
    ("Acrobot-v1", "classic_control:AcrobotEnv", 500, -100.0, {}, None),
    ("FrozenLake-v0", "toy_text:FrozenLakeEnv", 100, 0.78, {"map_name": "4x4"}, None),
    ("FrozenLake-v1", "toy_text:FrozenLakeEnv", 100, 0.7, {"map_name": "4x4"}, None),
    ("FrozenLake8x8-v0", "toy_text:FrozenLakeEnv", 200, 0.99, {"map_name": "8x8"}, None),
    ("FrozenLake8x8-v1", "toy_text:FrozenLakeEnv", 200, 0.85, {"map_name": "8x8"}, None),
    ("CliffWalking-v0", "toy_text:CliffWalkingEnv", None, None, {}, None),
    ("Taxi-v2", "toy_text:TaxiEnv", 200, 8, {}, "runs as Taxi-v3, whose map has one wall more."),
    ("Taxi-v3", "toy_text:TaxiEnv", 200, 8, {}, None),
    ("Blackjack-v0", "toy_text:BlackjackEnv", None, None, {}, _CARDS),
    ("Blackjack-v1", "toy_text:BlackjackEnv", None, None, {"sab": True}, _CARDS),
    ("NChain-v0", "toy_text:NChainEnv", 1000, None, {}, None),
    ("LunarLander-v2", "box2d:LunarLander", 1000, 200, {}, _BOX2D),
    ("LunarLanderContinuous-v2", "box2d:LunarLanderContinuous", 1000, 200, {}, _BOX2D),
    ("BipedalWalker-v2 BipedalWalker-v3", "box2d:BipedalWalker", 1600, 300, {}, _BOX2D),
    ("BipedalWalkerHardcore-v2 BipedalWalkerHardcore-v3", "box2d:BipedalWalkerHardcore", 2000, 300, {}, _BOX2D),
    ("CarRacing-v0", "box2d:CarRacing", 1000, 900, {}, _BOX2D),
    ("Reacher-v2", "mujoco:ReacherEnv", 50, -3.75, {}, _PHYSICS),
    ("Pusher-v2", "mujoco:PusherEnv", 100, 0.0, {}, _PHYSICS),
    ("InvertedPendulum-v2", "mujoco:InvertedPendulumEnv", 1000, 950.0, {}, _PHYSICS),
    ("InvertedDoublePendulum-v2", "mujoco:InvertedDoublePendulumEnv", 1000, 9100.0, {}, _PHYSICS),
    ("HalfCheetah-v2 HalfCheetah-v3", "mujoco:HalfCheetahEnv", 1000, 4800.0, {}, _PHYSICS),
    ("Hopper-v2 Hopper-v3", "mujoco:HopperEnv", 1000, 3800.0, {}, _PHYSICS),
    ("Swimmer-v2 Swimmer-v3", "mujoco:SwimmerEnv", 1000, 360.0, {}, _PHYSICS),
    ("Walker2d-v2 Walker2d-v3", "mujoco:Walker2dEnv", 1000, None, {}, _PHYSICS),
    ("Ant-v2 Ant-v3", "mujoco:AntEnv", 1000, 6000.0, {}, _PHYSICS),
    ("Humanoid-v2 Humanoid-v3", "mujoco:HumanoidEnv", 1000, None, {}, _PHYSICS),
    ("HumanoidStandup-v2", "mujoco:HumanoidStandupEnv", 1000, None, {}, _PHYSICS),
]
_HAND_TASKS = {"Block": ("RotateZ", "RotateParallel", "RotateXYZ"), "Egg": ("Rotate",), "Pen": ("Rotate",)}

# Ids that nothing maintained can play.
GONE = (
    "Thrower-v2 Striker-v2 Copy-v0 RepeatCopy-v0 ReversedAddition-v0 ReversedAddition3-v0 DuplicatedInput-v0 "
    "Reverse-v0 KellyCoinflip-v0 KellyCoinflipGeneralized-v0 Roulette-v0 GuessingGame-v0 HotterColder-v0 "
    "CubeCrash-v0 CubeCrashSparse-v0 CubeCrashScreenBecomesBlack-v0 MemorizeDigits-v0"
).split()


def _robots() -> Iterator[_Row]:
    for dense, reward in (("", {"reward_type": "sparse"}), ("Dense", {"reward_type": "dense"})):
        for name in ("FetchReach", "FetchPush", "FetchSlide", "FetchPickAndPlace", "HandReach"):
            yield f"{name}{dense}-v0 {name}{dense}-v1", f"robotics:{name}Env", 50, None, reward, _PHYSICS
        for thing, tasks in _HAND_TASKS.items():
            for task in (*tasks, "Full", ""):
                name, cls = f"HandManipulate{thing}{task}", f"robotics:Hand{thing}Env"
                yield f"{name}{dense}-v0 {name}{dense}-v1", cls, 100, None, reward | {"today": name}, _PHYSICS
                for version, touch in enumerate(() if task == "Full" else ("Boolean", "Continuous")):
                    kwargs = reward | {"today": f"{name}_{touch}TouchSensors"}
                    yield f"{name}TouchSensors{dense}-v{version}", cls, 100, None, kwargs, _PHYSICS


def _first_mujoco_ids() -> Iterator[_Row]:
    """gym raised these versions by one when it moved to MuJoCo 1.5, and left the tasks as they were."""
    for row in _TABLE:
        ids, cls = row[:2]
        if cls.startswith("mujoco:"):
            yield ids.partition("-")[0] + ("-v0" if "Pusher" in cls else "-v1"), *row[1:]


def rows() -> Iterator[dict[str, Any]]:
    """The arguments of `register` for each id."""
    for ids, cls, limit, threshold, kwargs, difference in itertools.chain(_TABLE, _first_mujoco_ids(), _robots()):
        for id in ids.split():
            yield {
                "id": id,
                "entry_point": f"baselines_compat.envs.suites.{cls}",
                "max_episode_steps": limit,
                "reward_threshold": threshold,
                "kwargs": kwargs,
                "difference": difference,
            }
