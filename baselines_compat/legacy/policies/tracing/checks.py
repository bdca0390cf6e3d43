"""Checks of a translated network as it is built, so that a wrong one never trains."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import torch

from baselines_compat.envs.spaces import classes_of, kind_of
from baselines_compat.legacy.policies.tracing.mirror import Mirror
from baselines_compat.legacy.policies.tracing.trace import Trace, prefixed
from baselines_compat.legacy.tensorflow.api import Session, Tensor, tf
from baselines_compat.legacy.tensorflow.to_torch import translation
from baselines_compat.networks.continuous import ContinuousNetwork
from baselines_compat.networks.lstm import LstmState
from baselines_compat.support.errors import UserError
from baselines_compat.tf_graphs.networks.actor_critic import TranslatedActorCritic
from baselines_compat.tf_graphs.networks.base import Translated
from baselines_compat.tf_graphs.networks.distribution import DISTRIBUTION

_ROWS = 5
_TOLERANCE = 1e-3  # For comparisons between two networks. Each operation has a closer one, in `translation.check`.


def _observations(space: Any, rows: int, plain: bool = False) -> np.ndarray:
    """From a stream of their own. Plain ones are all as near to 0 as the space allows."""
    stream, shape = np.random.default_rng(0), (rows, *space.shape)
    if kind_of(space) != "Box":
        classes = 2 if kind_of(space) == "MultiBinary" else classes_of(space)
        return stream.integers(1 if plain else classes, size=shape)
    reach = 0 if plain else 2 if np.dtype(space.dtype).kind == "f" else 255
    low, high = (np.clip(side * reach, space.low, space.high) for side in np.array([-1.0, 1.0]))
    return stream.uniform(low, high, shape).astype(space.dtype)


def _feeds(trace: Trace, network: Translated, plain: bool) -> dict[str, np.ndarray]:
    stream = np.random.default_rng(0)

    def probe(name: str, tensor: Tensor) -> np.ndarray:
        shape = [size or _ROWS for size in tensor.shape.as_list()]
        if name.endswith("observations") and network.blueprint.encoding == "raw":
            return _observations(network.observation_space, shape[0], plain)
        return stream.random(shape) < 0.2 if name.endswith("starts") else stream.uniform(-1, 1, shape)

    return {name: probe(name, tensor).astype(tensor.dtype.as_numpy_dtype) for name, tensor in trace.inputs.items()}


@contextlib.contextmanager
def _shaken(network: Translated) -> Iterator[None]:
    """First weights hide mistakes, since biases are 0 and gains are 1."""
    stream = np.random.default_rng(0)
    first = {weight: weight.clone() for weight in network.stored if weight.requires_grad}
    for weight in first:
        scale = 0.1 if weight.ndim < 2 else 0.1 * weight[0].numel() ** -0.5
        weight.add_(torch.tensor(stream.normal(0, scale, weight.shape)).to(weight))
    try:
        yield
    finally:
        for weight, value in first.items():
            weight.copy_(value)


@torch.no_grad()
def check_translation(trace: Trace, network: Translated, mirror: Mirror) -> None:
    with _shaken(network):
        try:
            _check_with(_feeds(trace, network, plain=False), trace, network, mirror)
        except tf.errors.InvalidArgumentError:  # A policy may use its observations as indices.
            _check_with(_feeds(trace, network, plain=True), trace, network, mirror)


def _check_with(feeds: dict[str, np.ndarray], trace: Trace, network: Translated, mirror: Mirror) -> None:
    with mirror.reference() as session:
        if isinstance(network, TranslatedActorCritic):
            parameters, actions, *expected = _draw(feeds, trace, session)
            drawn = {"parameters": parameters, "old_parameters": parameters[::-1], "actions": actions}
            feeds |= {name: rows for name, rows in prefixed(DISTRIBUTION, drawn).items() if name in feeds}
        translation.check(network.blueprint.graph, session, trace.inputs, trace.outputs, feeds, network.variables)
    if isinstance(network, TranslatedActorCritic):
        _check_distribution(type(trace.distribution).__name__, network, parameters, actions, expected)


def _draw(feeds: dict[str, np.ndarray], trace: Trace, session: Session) -> list[np.ndarray]:
    """From the script's distribution: its parameters, actions, their log probabilities, and its entropy."""
    own = trace.distribution
    actions = own.sample()
    fetches = [trace.outputs["policy"], actions, -own.neglogp(actions), own.entropy()]
    return session.run(fetches, {trace.inputs[name]: rows for name, rows in feeds.items()})


def _check_distribution(
    name: str, network: TranslatedActorCritic, parameters: np.ndarray, actions: np.ndarray, expected: list[np.ndarray]
) -> None:
    try:
        found = network.distribution.log_prob_and_entropy(torch.tensor(parameters), torch.tensor(actions))
        agrees = _agree(map(torch.tensor, expected), found)
    except (RuntimeError, ValueError):  # It has another number of parameters.
        agrees = False
    if not agrees:
        raise UserError(
            f"The policy's {name} cannot be trained. It must fit {network.action_space}, and depend on nothing but "
            "its flatparam(). For ACER it must be the usual softmax."
        )


def _agree(first: Iterable[torch.Tensor], second: Iterable[torch.Tensor]) -> bool:
    return all(
        one.numel() == other.numel()
        and torch.allclose(one.flatten().float(), other.flatten().float(), _TOLERANCE, _TOLERANCE, equal_nan=True)
        for one, other in zip(first, second, strict=True)
    )


@torch.no_grad()
def trains_as_it_acts(network: TranslatedActorCritic) -> bool:
    """Whether the graph for acting can stand in for that for training, which takes one size of batch."""
    batch, names = network.blueprint.training_batch, ("policy", "value")
    if batch is None:
        return True
    rows = batch.envs * batch.steps
    observations = network.tensor(_observations(network.observation_space, rows))
    results = []
    with _shaken(network), torch.random.fork_rng(devices=[]):
        for compute in (network.as_in_training, network.as_in_acting):
            state = network.initial_lstm_state(batch.envs)
            results.append(compute(names, observations, state and LstmState(state.state, torch.zeros(rows))))
    return _agree(*results)


def behave_alike(first: Translated, second: Translated) -> bool:
    """Whether two networks with the same weights give the same."""
    return _agree(_behaviour(first), _behaviour(second))


@torch.no_grad()
@torch.random.fork_rng(devices=[])
def _behaviour(network: Translated) -> Iterable[torch.Tensor]:
    observations = network.tensor(_observations(network.observation_space, _ROWS))
    if isinstance(network, TranslatedActorCritic):
        return network.forward(observations, network.initial_lstm_state(_ROWS))
    if not isinstance(network, ContinuousNetwork):
        return [network.forward(observations)]
    encoded = network.encoder.forward(observations)
    actions = network.actor.forward(encoded)
    return [actions, *network.critics.forward(encoded, actions, "qf" if network.architecture.kind == "ddpg" else "qf1")]
