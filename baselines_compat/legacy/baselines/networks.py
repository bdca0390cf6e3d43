"""baselines' named networks. Each function gives the part of an `Architecture` that the actor and critic share."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow.activations import activation_name, is_torch_module
from baselines_compat.legacy.tensorflow.baselines import models
from baselines_compat.legacy.tensorflow.baselines.registry import get_network_builder, register
from baselines_compat.legacy.tensorflow.baselines.registry import mapping as mapping
from baselines_compat.legacy.tensorflow.errors import NEEDS_GRAPH, NeedsGraph
from baselines_compat.networks.architecture import NATURE, Architecture
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

_FOR_GRAPHS = {"conv_fn", "data_format"}


class _Described(Architecture):
    """A stock network, which a script's own TensorFlow code may also call."""

    __slots__ = ("in_tensorflow",)
    in_tensorflow: Callable[[], Any]

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self.in_tensorflow()(*args, **kwargs)


def _stock(describe: Callable[..., Architecture]) -> Callable[..., Any]:
    """The function gives a description or, where that cannot say it all, the TensorFlow function of its name."""

    @functools.wraps(describe)
    def build(*args: Any, **kwargs: Any) -> Any:
        in_tensorflow = functools.partial(getattr(models, describe.__name__), *args, **kwargs)
        try:
            described = _Described(**vars(describe(*args, **kwargs)))
        except NeedsGraph:
            if not api.is_installed():
                raise
            return in_tensorflow()
        described.in_tensorflow = in_tensorflow
        return described

    return build


def _named(describe: Callable[..., Architecture]) -> Callable[..., Any]:
    """A stock network that `network=` also takes by its name."""
    return register(describe.__name__)(_stock(describe))


@_named
def mlp(num_layers: int = 2, num_hidden: int = 64, activation: Any = "tanh", layer_norm: bool = False) -> Architecture:
    return Architecture(
        shared=(num_hidden,) * num_layers, activation=activation_name(activation), layer_norm=layer_norm
    )


@_named
def cnn(pad: str = "VALID", one_dim_bias: bool = False, **shape: object) -> Architecture:
    """`one_dim_bias` only chose the shape of a TensorFlow variable."""
    if unknown := shape.keys() - {"convs", "dense"}:
        if unknown <= _FOR_GRAPHS:
            raise NeedsGraph(f"A CNN with {', '.join(unknown)} {NEEDS_GRAPH}")
        raise UserError(f"The CNN does not take {', '.join(unknown - _FOR_GRAPHS)}.")
    return Architecture(extractor="cnn", extractor_kwargs=shape | {"pad": pad}, divisor=255)


@_named
def cnn_small(**conv_kwargs: object) -> Architecture:
    return cnn(convs=((8, 8, 4), (16, 4, 2)), dense=128, **conv_kwargs)


@_named
def conv_only(convs: Sequence[Sequence[int]] = NATURE, padding: str = "SAME") -> Architecture:
    return cnn(padding, convs=convs, dense=0)


@_named
def impala_cnn(depths: Sequence[int] = (16, 32, 32)) -> Architecture:
    return Architecture(extractor="impala_cnn", extractor_kwargs={"depths": depths}, divisor=255)


@_named
def lstm(nlstm: int = 128, layer_norm: bool = False) -> Architecture:
    return Architecture(lstm=nlstm, lstm_layer_norm=layer_norm)


@_named
def cnn_lstm(nlstm: int = 128, layer_norm: bool = False, **conv_kwargs: object) -> Architecture:
    return dataclasses.replace(cnn(**conv_kwargs), lstm=nlstm, lstm_layer_norm=layer_norm)


@_named
def cnn_lnlstm(nlstm: int = 128, **conv_kwargs: object) -> Architecture:
    return cnn_lstm(nlstm, True, **conv_kwargs)


@_named
def impala_cnn_lstm() -> Architecture:
    return dataclasses.replace(impala_cnn(), lstm=256)


def _trunk(network: Any, kwargs: dict[str, Any]) -> Architecture:
    if is_torch_module(network):
        return Architecture(extractor=network, extractor_kwargs=kwargs)
    trunk = get_network_builder(network)(**kwargs) if isinstance(network, str) else network
    if not isinstance(trunk, Architecture):
        raise NeedsGraph(f"The network {network} {NEEDS_GRAPH} Here, pass it as network=YourModule.")
    if kwargs and not isinstance(network, str):
        say_once(f"The network is already made, so it does not use {' or '.join(kwargs)}.")
    return trunk


def normalized(architecture: Architecture) -> Architecture:
    """With running statistics of the observations, which are then kept within five standard deviations."""
    return dataclasses.replace(architecture, normalize=True, variance_floor=1e-2, clip=(-5.0, 5.0))


def actor_critic(
    network: Any, value_network: Any = None, normalize_observations: bool = False, **kwargs: object
) -> Architecture:
    if kwargs.pop("estimate_q", False):
        raise NotImplementedError("estimate_q=True is not offered. acer.learn estimates Q by itself.")
    trunk = _trunk(network, kwargs)
    if normalize_observations and trunk.extractor is not None:
        raise NotImplementedError("normalize_observations=True is not offered with a CNN. Use VecNormalize.")
    trunk = normalized(trunk) if normalize_observations else trunk
    if value_network in (None, "shared"):
        return trunk
    if callable(value_network):
        raise NeedsGraph(f"The value_network {value_network} {NEEDS_GRAPH}")
    if value_network != "copy" or trunk.lstm:
        raise NotImplementedError("value_network is 'shared' or, without an LSTM, 'copy'.")
    copied = {"actor": trunk.shared, "critic": trunk.shared, "critic_extractor": trunk.extractor is not None}
    return dataclasses.replace(trunk, shared=(), **copied)  # type: ignore[arg-type]


def actor_and_q_function(network: Any, **kwargs: object) -> Architecture:
    """DDPG's two networks. The critic takes the action along with the observation."""
    trunk = _trunk(network, kwargs)
    if trunk.extractor is not None or trunk.lstm:
        raise UserError(
            "ddpg.learn needs network='mlp', as it did in baselines. For images, use stable_baselines' DDPG."
        )
    return dataclasses.replace(trunk, kind="ddpg", shared=(), actor=trunk.shared, critic=trunk.shared, action_layer=0)


@_stock
def build_q_func(
    network: Any, hiddens: Sequence[int] = (256,), dueling: bool = True, layer_norm: bool = False, **kwargs: object
) -> Architecture:
    trunk = _trunk(network, kwargs)
    if trunk.lstm:
        raise UserError("DQN cannot use an LSTM.")
    if trunk.kind == "dqn":
        if (tuple(hiddens), dueling, layer_norm) != ((256,), True, False):
            raise UserError("The network is already made. Give hiddens, dueling and layer_norm to what makes it.")
        return trunk
    return dataclasses.replace(
        trunk,
        kind="dqn",
        shared_activation=trunk.activation,
        shared_layer_norm=trunk.layer_norm,
        actor=tuple(hiddens),
        critic=tuple(hiddens) if dueling else (),
        activation="relu",
        dueling=dueling,
        layer_norm=layer_norm,
    )


@_stock
def q_mlp(hiddens: Sequence[int] = (), layer_norm: bool = False) -> Architecture:
    return build_q_func(Architecture(), hiddens, False, layer_norm)


@_stock
def cnn_to_mlp(convs: Any, hiddens: Sequence[int], dueling: bool = False, layer_norm: bool = False) -> Architecture:
    return build_q_func(dataclasses.replace(conv_only(convs), divisor=1), hiddens, dueling, layer_norm)
