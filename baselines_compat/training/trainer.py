"""The training loop, for every algorithm, launcher and old class."""

from dataclasses import dataclass, field

from baselines_compat.algorithms.base import Algorithm
from baselines_compat.experience.collector import Collector
from baselines_compat.experience.progress import Progress
from baselines_compat.experience.segment import Step
from baselines_compat.training.hooks import Hook, Report


@dataclass
class Trainer:
    algorithm: Algorithm
    collector: Collector
    progress: Progress
    hooks: list[Hook] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.algorithm.plan(self.progress)

    def run(self) -> None:
        """Train until `progress` is finished, or until a hook raises `Stop`."""
        for hook in self.hooks:
            hook.on_start()
        while not self.progress.finished:
            segment = self.collector.collect(self.algorithm, self.progress, self._on_step)
            self._interrupt()
            for hook in self.hooks:
                hook.on_segment(segment)
            metrics = self.algorithm.update(segment, self.progress, self._interrupt)
            self.progress.advance(segment)
            report = Report(self.progress, segment, metrics)
            for hook in self.hooks:
                hook.on_iteration(report)

    def _on_step(self, step: Step) -> None:
        for hook in self.hooks:
            hook.on_step(step)

    def _interrupt(self) -> None:
        for hook in self.hooks:
            hook.on_pause()
