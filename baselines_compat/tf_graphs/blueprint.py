"""A translated network, as plain data that a model file can hold."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple

from baselines_compat.tf_graphs import storage
from baselines_compat.tf_graphs.data import Graph

# The old algorithms built an actor-critic twice, to act and to train. The second's inputs and outputs start so.
TRAINING = "training_"


class Batch(NamedTuple):
    """The one size of batch that a graph takes."""

    envs: int
    steps: int


@dataclass(eq=False, kw_only=True)
class Blueprint:
    """`groups` lists variables by what they are for, such as "actor", "noisy" or "statistics"."""

    graph: Graph
    groups: dict[str, list[str]]
    targets: dict[str, str] = field(default_factory=dict)  # The variable that each of a target network's follows.
    encoding: str = "raw"  # What the graph takes: observations as they are, as "floats", or "scaled" from 0 to 1.
    state_shape: Sequence[int] = ()  # That of one env's memory, in a recurrent policy.
    acting_batch: Batch | None = None
    training_batch: Batch | None = None
    trains_as_it_acts: bool = True  # Whether the two graphs of an actor-critic give the same.

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"graph": storage.to_json(self.graph)}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Blueprint":
        fields: dict[str, Any] = stored | {"graph": storage.from_json(stored["graph"])}
        fields |= {name: stored[name] and Batch(*stored[name]) for name in ("acting_batch", "training_batch")}
        blueprint = cls(**fields)
        blueprint._check()
        return blueprint

    def _check(self) -> None:
        named = {"parameters": self.groups["parameters"], **self.groups, "targets": chain(*self.targets.items())}
        for role, names in named.items():
            if unknown := set(names) - self.graph.variables.keys():
                raise ValueError(f"its {role} include {min(unknown)}, which the graph lacks")
        sizes = [*self.state_shape, *(self.acting_batch or ()), *(self.training_batch or ())]
        has_sound_sizes = all(type(size) is int and size > 0 for size in sizes)
        if self.encoding not in ("raw", "floats", "scaled") or not has_sound_sizes:
            raise ValueError(f"it has the encoding {self.encoding!r} and the sizes {sizes}")
