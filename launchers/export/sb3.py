"""A model as stable-baselines3 saves it: its stock policies, with our weights in actors, critics and targets."""

import functools
import inspect
import io
import math
from collections.abc import Callable, Iterable
from typing import Any

import gymnasium
import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common import preprocessing
from stable_baselines3.common.torch_layers import NatureCNN
from torch import nn

from baselines_compat.envs.spaces import kind_of
from baselines_compat.envs.to_gymnasium import new_space
from baselines_compat.networks.architecture import NATURE
from baselines_compat.support.errors import UserError
from launchers.export import portable, stacks
from launchers.export.source import Source
from launchers.export.stacks import Stack, hidden_sizes, stack_of

_ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "tanh": nn.Tanh,
    "relu": nn.ReLU,
    "sigmoid": nn.Sigmoid,
    "leaky_relu": functools.partial(nn.LeakyReLU, 0.2),
    "swish": nn.SiLU,
    "elu": nn.ELU,
    "selu": nn.SELU,
    "relu6": nn.ReLU6,
    "softplus": nn.Softplus,
    "softsign": nn.Softsign,
    "identity": nn.Identity,
}
_IMAGE_REPLAY = 100_000  # `load` allocates the replay, and the library's million frames would take 56 GB.


class _AsText:
    """A class of `portable` that is pickled as its source. cloudpickle's bytecode would fit only this Python."""

    def __init__(self, cls: type) -> None:
        self._class = cls

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._class(*args, **kwargs)

    def __reduce__(self) -> tuple:
        names = {"__name__": "exported_layers", "source": inspect.getsource(portable)}
        return eval, (f"exec(source, globals()) or {self._class.__name__}", names)

    def __repr__(self) -> str:
        return self._class.__name__


def class_for(source: Source) -> Any:
    if (kind := source.network.architecture.kind) != "actor_critic":
        return getattr(stable_baselines3, kind.upper())
    return stable_baselines3.A2C if source.algorithm in ("A2C", "ACKTR") else stable_baselines3.PPO


def _refuse_what_it_lacks(source: Source) -> None:
    network: Any = source.network
    shape, actions = network.architecture, network.action_space
    lacks = {
        "a network that was translated from TensorFlow": shape.blueprint,
        "an LSTM": shape.lstm,
        "ACER's critic, which has a value for each action": source.algorithm == "ACER",
        f"the extractor {getattr(shape.extractor, '__name__', shape.extractor)}": shape.extractor not in (None, "cnn"),
        "convolutions with SAME padding": shape.extractor_kwargs.get("pad") == "SAME",
        "two kinds of activation": shape.shared and shape.shared_activation not in (None, shape.activation),
        "dueling branches of different sizes": shape.dueling and shape.actor != shape.critic,
        f"DDPG's critic with {shape.activation}": shape.kind == "ddpg"
        and shape.action_layer
        and shape.activation != "relu",
        "normalised observations that are cast back to integers": source.truncates,
        "actions without bounds": kind_of(actions) == "Box" and not np.isfinite([actions.low, actions.high]).all(),
        "a MultiDiscrete space with several axes": any(
            kind_of(space) == "MultiDiscrete" and len(space.shape) > 1 for space in (network.observation_space, actions)
        ),
    }
    if found := [name for name, has in lacks.items() if has]:
        raise UserError(f"stable-baselines3 cannot hold {' or '.join(found)}. Use --to onnx or --to torch.")


def _parts(network: Any) -> tuple[dict[str, Any], dict[str, Stack], Any]:
    """Our extractors and our stacks, under the paths of the library's modules that take them, and its `net_arch`.

    A stack that goes into several modules has all their paths, with spaces between.
    """
    shape = network.architecture
    if shape.kind == "actor_critic":
        actor, critic = (stack_of([*network.shared, *branch]) for branch in (network.actor, network.critic))
        extractors = {"pi_features_extractor": network.extractor}
        extractors["vf_features_extractor"] = network.critic_extractor or network.extractor
        layers = {"mlp_extractor.policy_net action_net": actor, "mlp_extractor.value_net value_net": critic}
        return extractors, layers, {"pi": hidden_sizes(actor), "vf": hidden_sizes(critic)}
    if shape.kind == "dqn":
        sides = {"q_net": network.online, "q_net_target": network.target}
        layers = {f"{name}.q_net": _q_values(side) for name, side in sides.items()}
        return _extractors(sides), layers, hidden_sizes(layers["q_net.q_net"])
    actors, critics = {"actor": network.actor}, {"critic": network.critics}
    if shape.kind == "sac":
        critics["critic_target"] = network.critics  # Our only target is that of the state's value.
        layers = {"actor.latent_pi actor.mu": stack_of([*network.actor.hidden, network.actor.mean])}
        layers["actor.log_std"] = stack_of([network.actor.log_std])
    else:
        actors["actor_target"], critics["critic_target"] = network.target_actor, network.target_critics
        layers = {f"{name}.mu": stack_of([*actor.hidden, actor.mean]) for name, actor in actors.items()}
    for name, side in critics.items():
        heads = [head for label, head in side.heads.items() if label != "vf"]
        layers |= {f"{name}.qf{index}": _critic(network, head) for index, head in enumerate(heads)}
    return _extractors(actors | critics), layers, {"pi": list(shape.actor), "qf": hidden_sizes(layers["critic.qf0"])}


def _extractors(sides: dict[str, Any]) -> dict[str, Any]:
    return {f"{name}.features_extractor": side.extractor for name, side in sides.items()}


def _q_values(side: Any) -> Stack:
    advantage = stack_of(side.advantage)
    return stack_of(side.shared) + (
        advantage if side.value is None else stacks.dueling(advantage, stack_of(side.value))
    )


def _critic(network: Any, head: Any) -> Stack:
    if (shape := network.architecture).kind != "ddpg":
        return stack_of(head)
    stack = stacks.with_actions_first(stack_of(head), network.actions, min(shape.action_layer, len(shape.critic)))
    return stacks.rescaled(stack, network.returns.mean, network.returns.std)


def _encoder_scalings(network: Any) -> list[portable.Scaling]:
    encoder = network.encoder
    moments = [(encoder.low, encoder.span)] if hasattr(encoder, "span") else []
    if encoder.normalizer is not None:
        moments.append((encoder.normalizer.mean, encoder.normalizer.std))
    scalings: list[portable.Scaling] = [(mean.numpy(), std.numpy(), -math.inf, math.inf) for mean, std in moments]
    if clip := network.architecture.clip:
        scalings.append((0.0, 1.0, clip[0], clip[1]))
    return scalings


def _extractor_arguments(source: Source, extractor: Any, space: Any) -> dict[str, Any]:
    """The library's own extractors serve where they do all that is needed."""
    scalings = source.scalings + _encoder_scalings(source.network)
    is_image = preprocessing.is_image_space(space)
    is_transposed = is_image and not preprocessing.is_image_space_channels_first(space)
    convolutions = [
        (layer.in_channels, layer.out_channels, layer.kernel_size[0], layer.stride[0])
        for layer in getattr(extractor, "convolutions", ())
    ]
    dense = getattr(extractor, "dense", None)
    if not (scalings or convolutions or is_image):
        return {}
    takes_bytes = len(scalings) == 1 and np.all(scalings[0][0] == 0) and np.all(scalings[0][1] == 255)
    if is_transposed and takes_bytes and dense and tuple(sizes[1:] for sizes in convolutions) == NATURE:
        return {"features_extractor_class": NatureCNN, "features_extractor_kwargs": {"features_dim": extractor.width}}
    arguments = {
        "is_transposed": is_transposed,
        "scalings": scalings,
        "convolutions": convolutions,
        "dense": dense and (dense.in_features, dense.out_features),
        "features_dim": extractor.width,
    }
    own = {"features_extractor_class": portable.Features, "features_extractor_kwargs": arguments}
    return own | {"normalize_images": False}


def _of_type(kind: type, modules: Iterable[nn.Module]) -> list[Any]:
    return [layer for module in modules for layer in module.modules() if isinstance(layer, kind)]


def _fill_extractor(theirs: Any, ours: Any) -> None:
    for convolution, own in zip(_of_type(nn.Conv2d, [theirs]), _of_type(nn.Conv2d, [ours]), strict=True):
        convolution.load_state_dict(own.state_dict())
    for dense in _of_type(nn.Linear, [theirs]):
        weight = ours.dense.weight
        if isinstance(theirs, NatureCNN):  # Its rows have their channels first.
            weight = weight.unflatten(1, (-1, ours.convolutions[-1].out_channels)).transpose(1, 2).flatten(1)
        dense.load_state_dict({"weight": weight, "bias": ours.dense.bias})


def _fill_stack(modules: list[nn.Module], stack: Stack) -> None:
    for linear, layer in zip(_of_type(nn.Linear, modules), stack, strict=True):
        linear.load_state_dict({"weight": layer.weight, "bias": layer.bias})
    for norm, layer in zip(_of_type(portable.NormedActivation, modules), stack, strict=False):
        norm.load_state_dict({"weight": layer.norm_weight, "bias": layer.norm_bias})


def _blank_model(source: Source, extractor: Any, net_arch: Any) -> Any:
    shape, env = source.network.architecture, gymnasium.Env[Any, Any]()
    env.observation_space = new_space(source.network.observation_space)
    env.action_space = new_space(source.network.action_space)
    activation = _ACTIVATIONS[shape.activation]
    if shape.layer_norm or shape.shared_layer_norm:
        activation = functools.partial(_AsText(portable.NormedActivation), activation)
    policy = {"net_arch": net_arch, "activation_fn": activation}
    policy |= _extractor_arguments(source, extractor, env.observation_space)
    settings = {"gamma": source.settings["gamma"]} if "gamma" in source.settings else {}
    if shape.kind == "actor_critic":
        policy |= {"share_features_extractor": not shape.critic_extractor, "ortho_init": False}
    elif len(env.observation_space.shape or ()) == 3:
        settings["buffer_size"] = _IMAGE_REPLAY
    return class_for(source)("MlpPolicy", env, policy_kwargs=policy, device="cpu", **settings)


@torch.no_grad()
def model_file(source: Source) -> bytes:
    _refuse_what_it_lacks(source)
    network: Any = source.network
    extractors, layers, net_arch = _parts(network)
    model = _blank_model(source, next(iter(extractors.values())), net_arch)
    for path, extractor in extractors.items():
        _fill_extractor(model.policy.get_submodule(path), extractor)
    for paths, stack in layers.items():
        _fill_stack([model.policy.get_submodule(path) for path in paths.split()], stack)
    if hasattr(model.policy, "log_std"):
        model.policy.log_std.copy_(network.distribution.log_std)
    if network.architecture.kind == "sac":
        model.log_ent_coef.copy_(network.log_ent_coef)
    if model.policy_kwargs.get("features_extractor_class") is portable.Features:  # Until now, it had to be a class.
        model.policy_kwargs["features_extractor_class"] = _AsText(portable.Features)
    content = io.BytesIO()
    model.save(content)
    return content.getvalue()
