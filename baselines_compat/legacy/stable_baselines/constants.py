"""PPO2, SAC and TD3 turned a constant rate into a schedule as `learn` began, and scripts call it as one."""

from typing import Any


class Constant(float):
    """It is still the number, too."""

    def __call__(self, remaining: float) -> float:
        return float(self)


def make_callable(model: Any, *names: str) -> None:
    for name in names:
        if type(value := getattr(model, name)) is float:
            setattr(model, name, Constant(value))
