"""An actor-critic whose graph gives "policy", "value" and, if it is recurrent, "next_state"."""

import contextlib
import math
from collections.abc import Iterator

import torch
from torch import Tensor, nn

from baselines_compat.networks.actor_critic import ActorCritic
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.distributions import ConditionalGaussian, Gaussian
from baselines_compat.networks.lstm import LstmState
from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.blueprint import TRAINING
from baselines_compat.tf_graphs.networks.base import Part, Translated
from baselines_compat.tf_graphs.networks.distribution import DISTRIBUTION, TranslatedDistribution


class TranslatedActorCritic(Translated, ActorCritic):
    _part: Part

    def _make_parts(self) -> dict[str, Part]:
        return {"_part": Part(self, self.blueprint.graph.outputs)}

    def _make_layers(self, architecture: Architecture) -> None:
        super()._make_layers(architecture)
        self.has_trunk = True
        self._is_learning = False
        if f"{DISTRIBUTION}neglogp" in self.blueprint.graph.outputs:
            self.distribution = TranslatedDistribution(self._part, self.distribution)
        elif isinstance(self.distribution, Gaussian):
            self.distribution = ConditionalGaussian(self.action_space.low, self.action_space.high)  # type: ignore[attr-defined]

    def _trained_by(self, part: str, *more_outputs: str) -> list[nn.Parameter]:
        others = self.blueprint.groups.get(f"not {part}", ())
        names = self.blueprint.graph.variables_of([part, *more_outputs])
        needed = [self.variables[name] for name in names if name not in others]
        return [variable for variable in needed if variable.requires_grad]

    def policy_parameters(self) -> list[nn.Parameter]:
        return self._trained_by("policy", *(name for name in self.blueprint.graph.outputs if DISTRIBUTION in name))

    def value_parameters(self) -> list[nn.Parameter]:
        return self._trained_by("value")

    @contextlib.contextmanager
    def learning(self) -> Iterator[None]:
        self._is_learning = True
        try:
            yield
        finally:
            self._is_learning = False

    def initial_lstm_state(self, envs: int) -> LstmState | None:
        if not self.architecture.lstm:
            return None
        shape = self.blueprint.state_shape
        return LstmState(torch.zeros(envs, *shape, device=self.device), torch.zeros(envs, device=self.device))

    def heads(self, encoded: Tensor, lstm_state: LstmState | None) -> tuple[Tensor, Tensor]:
        outputs, values = self._compute(("policy", "value"), encoded, lstm_state)
        return outputs, values.reshape(len(encoded), -1)

    def outputs_from_encoded(self, encoded: Tensor, lstm_state: LstmState | None) -> Tensor:
        return self._compute(("policy",), encoded, lstm_state)[0]

    def _compute(self, names: tuple[str, ...], observations: Tensor, lstm_state: LstmState | None) -> list[Tensor]:
        if self._is_learning and self._fits_training_graph(observations, lstm_state):
            return self.as_in_training(names, observations, lstm_state)
        if self._is_learning and not self.blueprint.trains_as_it_acts:
            raise UserError(
                f"The policy's graph for training differs from that for acting, and takes only "
                f"{self.blueprint.training_batch}. Make a new model with these sizes, and use load_parameters()."
            )
        return self.as_in_acting(names, observations, lstm_state)

    def _fits_training_graph(self, observations: Tensor, lstm_state: LstmState | None) -> bool:
        batch = self.blueprint.training_batch
        if batch is None:
            return f"{TRAINING}policy" in self.blueprint.graph.outputs
        return len(observations) == batch.envs * batch.steps and (not lstm_state or len(lstm_state.state) == batch.envs)

    def as_in_training(self, names: tuple[str, ...], observations: Tensor, state: LstmState | None) -> list[Tensor]:
        inputs = {"observations": observations}
        if state is not None:
            # Our rows go step by step, and those of the old libraries env by env.
            envs = len(state.state)
            steps = len(observations) // envs
            inputs = {"observations": _transposed(observations, steps), "starts": _transposed(state.starts, steps)}
            inputs["state"] = state.state
        outputs = self._part.compute_prefixed(TRAINING, names, inputs)
        return outputs if state is None else [_transposed(rows, envs) for rows in outputs]

    def as_in_acting(self, names: tuple[str, ...], observations: Tensor, state: LstmState | None) -> list[Tensor]:
        if state is None:
            return self._one_step(names, observations=observations)
        memory, steps = state.state, []
        for rows, starts in zip(observations.split(len(memory)), state.starts.split(len(memory)), strict=True):
            *outputs, memory = self._one_step((*names, "next_state"), observations=rows, state=memory, starts=starts)
            steps.append(outputs)
        state.state = memory.detach()
        return [torch.cat(column) for column in zip(*steps, strict=True)]

    def _one_step(self, names: tuple[str, ...], **inputs: Tensor) -> list[Tensor]:
        """A graph that was built for so many envs takes any number in turns, with the last filled up."""
        count, batch = inputs["observations"].shape[0], self.blueprint.acting_batch
        if batch is None or count == batch.envs:
            return self._part.compute(*names, **inputs)
        places = torch.arange(math.ceil(count / batch.envs) * batch.envs).clamp(max=count - 1)
        turns = [
            self._part.compute(*names, **{name: rows[turn] for name, rows in inputs.items()})
            for turn in places.split(batch.envs)
        ]
        return [torch.cat(column)[:count] for column in zip(*turns, strict=True)]


def _transposed(rows: Tensor, outer: int) -> Tensor:
    return rows.unflatten(0, (outer, -1)).transpose(0, 1).flatten(0, 1)
