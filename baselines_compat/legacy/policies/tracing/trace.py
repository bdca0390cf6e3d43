"""What a graph is built from, and what building it gives."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from baselines_compat.envs.spaces import Space
from baselines_compat.legacy.tensorflow.api import Session, Tensor, tf
from baselines_compat.networks.architecture import Architecture
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from baselines_compat.tf_graphs.blueprint import TRAINING, Batch
from baselines_compat.tf_graphs.networks.base import Translated
from baselines_compat.tf_graphs.networks.off_policy import TARGET

Tensors = dict[str, Tensor]


class TrainingBatch(NamedTuple):
    envs: int
    steps: int
    rows: int  # A minibatch of a feed-forward policy may have less than a whole env.

    def suits(self, trace: "Trace") -> bool:
        """Other sizes are refused as the model starts to learn."""
        return self.rows > 0 and (self.rows == self.envs * self.steps or not trace.architecture.lstm)


@dataclasses.dataclass(frozen=True)
class Request:
    """`settings` are the model's, under their old names."""

    algorithm: str
    policy: Any
    policy_kwargs: Mapping[str, Any]
    observation_space: Space
    action_space: Space
    settings: Mapping[str, Any]
    seed: int = 0

    @property
    def envs(self) -> int:
        return int(self.settings.get("n_envs") or 1)

    @property
    def training_batch(self) -> TrainingBatch | None:
        """That of the second graph, which the actor-critics for several envs built to train."""
        if self.algorithm not in ("PPO2", "A2C", "ACKTR", "ACER"):
            return None
        minibatches = self.settings["nminibatches"] if self.algorithm == "PPO2" else 1
        steps = self.settings["n_steps"] + (self.algorithm == "ACER")
        return TrainingBatch(self.envs // minibatches, steps, self.envs * steps // minibatches)


@dataclasses.dataclass
class Trace:
    """A model's graph, in a session that holds its first weights."""

    architecture: Architecture  # What lies outside the graph.
    session: Session
    inputs: Tensors = dataclasses.field(default_factory=dict)
    outputs: Tensors = dataclasses.field(default_factory=dict)
    policy: Any = None  # The script's object.
    groups: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    blueprint: dict[str, Any] = dataclasses.field(default_factory=dict)  # The other fields of the `Blueprint`.
    distribution: Any = None  # An actor-critic's.
    actor: Any = None  # If given, its `step`, `value` and `proba_step` take the place of the network's.
    own_methods: list[str] = dataclasses.field(default_factory=list)  # Those of the policy that differ from ours.
    plain_methods: list[str] = dataclasses.field(default_factory=list)  # Those among them that only run the graph.
    trained_policy: Any = None  # The second object, which built the graph for training.
    network: Translated = dataclasses.field(init=False, repr=False)  # Once it is translated.
    scope: str = ""  # What the names of the model's variables start with, in a graph that has others too.

    def add_training_graph(self, inputs: Tensors, outputs: Tensors) -> None:
        if set(names_of(variables_behind(outputs.values()))) - set(names_of(variables_behind(self.outputs.values()))):
            say_once(
                "The policy makes new variables where it should reuse them, as Keras layers do. The old library "
                "trained those, and acted by untrained ones. Here the variables that act are the ones that learn."
            )
            return
        self.inputs |= prefixed(TRAINING, inputs)
        self.outputs |= prefixed(TRAINING, {name: outputs[name] for name in ("policy", "value")})
        self.blueprint["training_batch"] = _fixed_batch(inputs)

    def add_target(self, inputs: Tensors, outputs: Tensors) -> None:
        """Its variables follow those behind the outputs of the same names, in the order of their making."""
        online = variables_behind(self.outputs[name] for name in outputs)
        target = variables_behind(outputs.values())
        if [variable.shape for variable in online] != [variable.shape for variable in target]:
            raise UserError("The policy builds other variables for its target network than for the online one.")
        pairs = zip(names_of(target), names_of(online), strict=True)
        self.blueprint["targets"] = {follower: leader for follower, leader in pairs if follower != leader}
        self.inputs |= prefixed(TARGET, inputs)
        self.outputs |= prefixed(TARGET, outputs)


def _fixed_batch(inputs: Tensors) -> Batch | None:
    sizes = {name: tensor.shape.as_list()[0] for name, tensor in inputs.items()}
    rows = sizes["observations"] or sizes.get("starts") or sizes.get("state")
    if not rows:
        return None
    envs = sizes.get("state") or rows
    return Batch(envs, rows // envs)


def prefixed(prefix: str, tensors: Tensors) -> Tensors:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def names_of(variables: Iterable[Any], keep: Callable[[str], object] = bool) -> list[str]:
    return [variable.name for variable in variables if keep(variable.name)]


def operations_behind(tensors: Iterable[Tensor]) -> set[Any]:
    waiting, found = [tensor.op for tensor in tensors], set()
    while waiting:
        if (operation := waiting.pop()) not in found:
            found.add(operation)
            waiting += [tensor.op for tensor in operation.inputs]
    return found


def variables_behind(tensors: Iterable[Tensor]) -> list[Any]:
    """Those of the default graph that the tensors depend on, in the order of their making."""
    operations = operations_behind(tensors)
    return [variable for variable in tf.global_variables() if variable.op in operations]


def actor_critic(
    session: Session, policy: Any, distribution: Any, inputs: Tensors, outputs: Tensors, **more: Any
) -> Trace:
    """It is recurrent if "state" is among the inputs, and takes any batch unless they have a fixed number of rows."""
    state_shape = inputs["state"].shape.as_list()[1:] if "state" in inputs else []
    architecture = Architecture(lstm=math.prod(state_shape) if "state" in inputs else 0, **more)
    blueprint = {"state_shape": state_shape, "acting_batch": _fixed_batch(inputs)}
    return Trace(architecture, session, inputs, outputs, policy, blueprint=blueprint, distribution=distribution)
