"""The Box2D envs."""

from baselines_compat.envs.suites.revived import Revived


class _Box2D(Revived):
    needs = ("Box2D", "box2d")


class LunarLander(_Box2D):
    today = "LunarLander-v3"


class LunarLanderContinuous(_Box2D):
    today = "LunarLanderContinuous-v3"


class BipedalWalker(_Box2D):
    today = "BipedalWalker-v3"


class BipedalWalkerHardcore(_Box2D):
    today = "BipedalWalkerHardcore-v3"


class CarRacing(_Box2D):
    today, positional = "CarRacing-v3", ("verbose",)
