"""Settings of the algorithms. Importing them does not load torch."""

from dataclasses import dataclass, field
from typing import Any


def _setting(default: Any, help: str, low: float = 0, high: float = 1e6) -> Any:
    return field(default=default, metadata={"help": help, "range": (low, high)})


@dataclass(frozen=True, kw_only=True)
class PPOSettings:
    """The defaults are the old Atari settings."""

    n_steps: int = _setting(128, "steps of each env in a rollout", 1)
    noptepochs: int = _setting(4, "passes over each rollout", 1, 1000)
    nminibatches: int = _setting(4, "minibatches in a pass", 1)
    learning_rate: float = _setting(2.5e-4, "Adam's step size")
    cliprange: float = _setting(0.1, "how far the policy's ratio and the value may move")
    anneal: bool = _setting(True, "lower the learning rate and the clip range to 0 over the run")
    gamma: float = _setting(0.99, "the discount", high=1)
    lam: float = _setting(0.95, "lambda of the advantage estimate", high=1)
    ent_coef: float = _setting(0.01, "weight of the entropy bonus")
    vf_coef: float = _setting(0.5, "weight of the value loss")
    clip_value: bool = _setting(True, "clip the value loss")
    max_grad_norm: float = _setting(0.5, "the largest norm of a gradient", 1e-9)
    adam_epsilon: float = _setting(1e-5, "Adam's epsilon", 1e-30)
