"""Values that change as training goes on."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any


class Schedule:
    def value(self, step: float) -> float:
        raise NotImplementedError


class ConstantSchedule(Schedule):
    _STATE_KEYS = "_value"

    def __init__(self, value: float) -> None:
        self._value = value

    def value(self, step: float) -> float:
        return self._value


def linear_interpolation(left: float, right: float, alpha: float) -> float:
    return left + alpha * (right - left)


class LinearSchedule(Schedule):
    def __init__(self, schedule_timesteps: float, final_p: float, initial_p: float = 1.0) -> None:
        self.schedule_timesteps, self.final_p, self.initial_p = schedule_timesteps, final_p, initial_p

    def value(self, step: float) -> float:
        done = step / self.schedule_timesteps if step < self.schedule_timesteps else 1.0
        return linear_interpolation(self.initial_p, self.final_p, done)


class PiecewiseSchedule(Schedule):
    """Interpolates between `(step, value)` points, and gives `outside_value` beyond them."""

    _STATE_KEYS = "_endpoints _interpolation _outside_value"

    def __init__(
        self,
        endpoints: Sequence[tuple[float, float]],
        interpolation: Callable[[float, float, float], float] = linear_interpolation,
        outside_value: float | None = None,
    ) -> None:
        if any(left[0] > right[0] for left, right in itertools.pairwise(endpoints)):
            raise ValueError("The endpoints must be in order of their steps.")
        self._endpoints, self._interpolation, self._outside_value = endpoints, interpolation, outside_value

    def value(self, step: float) -> float:
        for (start, left), (end, right) in itertools.pairwise(self._endpoints):
            if start <= step < end:
                return self._interpolation(left, right, (step - start) / (end - start))
        if self._outside_value is None:
            raise AssertionError(f"Step {step} is outside the endpoints, and there is no outside_value.")
        return self._outside_value


def constfn(val: float) -> Callable[[Any], float]:
    return lambda _: val


def get_schedule_fn(value_schedule: Any) -> Callable[[float], float]:
    return value_schedule if callable(value_schedule) else constfn(float(value_schedule))


def constant(_: float) -> float:
    return 1.0


def linear_schedule(progress: float) -> float:
    return 1 - progress


def middle_drop(progress: float) -> float:
    return 1 - progress if progress <= 0.25 else 0.075


def double_linear_con(progress: float) -> float:
    return max(1 - 2 * progress, 0.125)


def double_middle_drop(progress: float) -> float:
    return middle_drop(progress) if progress <= 0.75 else 0.125


SCHEDULES = {
    "linear": linear_schedule,
    "constant": constant,
    "double_linear_con": double_linear_con,
    "middle_drop": middle_drop,
    "double_middle_drop": double_middle_drop,
}


class Scheduler:
    """`initial_value` times a named schedule, over `n_values` calls."""

    def __init__(self, initial_value: float, n_values: float, schedule: str) -> None:
        self.step, self.initial_value, self.nvalues, self.schedule = 0, initial_value, n_values, SCHEDULES[schedule]

    def value(self) -> float:
        self.step += 1
        return self.value_steps(self.step - 1)

    def value_steps(self, steps: float) -> float:
        return self.initial_value * self.schedule(steps / self.nvalues)
