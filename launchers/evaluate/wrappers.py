"""Making a model's wrappers again, around a single env."""

import functools
import pkgutil
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from baselines_compat.envs import Env, ObservationWrapper
from baselines_compat.envs.stacking import ZeroPaddedStack
from baselines_compat.legacy.gym.wrappers import TransformObservation
from baselines_compat.legacy.model_files.training_env import PROTOCOL, STATISTICS, STOCK, Layer
from baselines_compat.support.errors import UserError
from baselines_compat.support.running_stats import RunningMeanStd
from launchers.presets.base import Options

Wrap = Callable[[Env], Env]
_CLASSIC = re.compile(
    r"(NoopResetEnv )?MaxAndSkipEnv (EpisodicLifeEnv )?(FireResetEnv )?WarpFrame (ScaledFloatFrame )?(FrameStack )?"
)


class FrozenStatistics(ObservationWrapper):
    def __init__(self, env: Env, mean: np.ndarray, var: np.ndarray, clip: float, epsilon: float) -> None:
        super().__init__(env)
        saved, shape = np.shape(mean), self.observation_space.shape
        if saved != shape:
            raise UserError(f"The statistics are for observations of shape {saved}, but the env's are {shape}.")
        self._statistics, self._limits = RunningMeanStd(), (clip, epsilon)
        self._statistics.mean, self._statistics.var = mean, var

    def observation(self, observation: Any) -> np.ndarray:
        return self._statistics.normalize(np.asarray(observation), *self._limits)


def _clipped(env: Env, limit: float) -> Env:
    return TransformObservation(env, lambda observation: np.clip(observation, -limit, limit))


_FOR_ONE_ENV: dict[str, Any] = {
    **dict.fromkeys(STATISTICS, FrozenStatistics),
    "VecFrameStack": ZeroPaddedStack,
    "ClipObservation": _clipped,
}


def _with_arguments(make: Callable[..., Env], arguments: list[Any], env: Env) -> Env:
    return make(env, *arguments)


def rebuilt(layer: Layer, own: Mapping[str, Wrap]) -> Wrap:
    """`own` has the wrappers that the user has named."""
    name = layer.name
    if name in own:
        return own[name]
    if layer.arguments is None or name not in STOCK | _FOR_ONE_ENV:
        raise UserError(
            f"The model learnt under the wrapper {name}, which its file does not hold. Give it with "
            f"--wrapper MODULE:{name}, or pass --without {name} if it changes neither observations nor actions."
        )
    make = _FOR_ONE_ENV.get(name) or pkgutil.resolve_name(f"baselines_compat.{STOCK[name][0]}")
    return functools.partial(_with_arguments, make, layer.arguments)


def not_among(present: Sequence[Layer], layers: Sequence[Layer]) -> list[Layer]:
    """`layers`, less those that an env has from its entry point."""
    names, left = [layer.name for layer in present], []
    for layer in layers:
        if layer.name not in names:
            left.append(layer)
        elif layer.is_statistics:
            raise UserError(f"The env has a new {layer.name} of its own. Register one without, and give it as --env.")
        else:
            names.remove(layer.name)
    return left


def as_protocol(layers: Sequence[Layer]) -> tuple[Options, list[Layer]] | None:
    """The Atari protocol that the innermost layers amount to, if any, and the layers around it."""
    names = [layer.name for layer in layers]
    if names[:1] == [PROTOCOL] and layers[0].arguments:
        fields, around = dict(layers[0].arguments[0]), list(layers[1:])
    elif classic := _CLASSIC.match(" ".join(names) + " "):
        count = len(classic[0].split())
        found: dict[str, Any] = dict(layers[:count])
        if None in found.values() or found["WarpFrame"][0] != found["WarpFrame"][1]:
            return None
        size, _, is_grey, _ = found["WarpFrame"]
        fields = {
            "start_max": found.get("NoopResetEnv", [0])[0],
            "skip": found["MaxAndSkipEnv"][0],
            "life": "end" if "EpisodicLifeEnv" in found else "ignore",
            "fire": "FireResetEnv" in found,
            "size": size,
            "color": "grey" if is_grey else "rgb",
            "stack": found.get("FrameStack", [1])[0],
        }
        around = [Layer("ScaledFloatFrame", [])] * ("ScaledFloatFrame" in found) + list(layers[count:])
    else:
        return None
    if fields["stack"] == 1 and around and around[0].name == "VecFrameStack" and around[0].arguments:
        return fields | {"stack": around[0].arguments[0], "zero_pad": True}, around[1:]
    return fields, around
