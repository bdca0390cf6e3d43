"""How far a training is."""

from dataclasses import dataclass

from baselines_compat.experience.segment import Segment


@dataclass
class Progress:
    total: int  # The steps that this training is to take.
    stride: int  # The steps that count each time that the envs step, which is usually the envs of all ranks.
    steps: int = 0
    earlier: int = 0  # The steps of earlier trainings of the same model.
    stop: int | None = None  # The training ends here instead, while its schedules still follow the total.

    @property
    def timesteps(self) -> int:
        return self.earlier + self.steps

    @property
    def remaining(self) -> float:
        """The share of the training that is left, which falls from 1 to 0."""
        return 1 - self.steps / self.total

    @property
    def end(self) -> int:
        return self.stop or self.total

    @property
    def finished(self) -> bool:
        return self.steps >= self.end

    def advance(self, segment: Segment) -> None:
        self.steps += len(segment) * self.stride

    def state_dict(self) -> dict[str, int]:
        return {"steps": self.steps}

    def load_state_dict(self, state: dict[str, int]) -> None:
        self.steps = state["steps"]
