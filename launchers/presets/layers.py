"""The flags that change an algorithm's network: its layers, their activation, and the extractor before them."""

import argparse
import dataclasses
import inspect
from typing import Any

from baselines_compat.algorithms.config import Config
from baselines_compat.algorithms.config.off_policy import DQNConfig, OffPolicyConfig
from baselines_compat.cmd_util import whole_number
from baselines_compat.networks.architecture import ACTIVATIONS, Architecture
from baselines_compat.support.errors import UserError
from launchers.cli.arguments import within
from launchers.presets.base import Options
from launchers.presets.calls import Call, fitting_arguments

MAX_UNITS = 2**14
MAX_LAYERS = 32
_BRANCHES = ("actor_layers", "critic_layers")
_SIZES = ("shared_layers", *_BRANCHES)
NAMES = (*_SIZES, "activation", "extractor")
_EXTRACTORS = ("none", "cnn", "impala_cnn")


def add_flags(parser: argparse.ArgumentParser) -> None:
    usual = "By default it is the algorithm's own. A size of 0 stands for no layers."
    add = parser.add_argument_group("the network", usual).add_argument
    for name, summary in {
        "--layers": "units in each hidden layer of the actor and of the critic, as in --layers 400 300",
        "--actor-layers": "those of the actor alone, or of DQN's action values",
        "--critic-layers": "those of the critic alone, or of a dueling DQN's state value",
        "--shared-layers": "layers before those two, which share them; not for sac, td3 and ddpg",
    }.items():
        add(name, type=within(whole_number, 0, MAX_UNITS), nargs="+", metavar="N", help=summary)
    add("--activation", type=str.lower, choices=ACTIVATIONS, help="that of the hidden layers")
    extractor = (
        f"what comes before the layers: {', '.join(_EXTRACTORS)}, or your torch module as 'MODULE:NAME(A=1, ...)', "
        "which is given the observations' shape first (default: cnn for images, and else none)"
    )
    add("--extractor", metavar="NAME", help=extractor)


def options(args: argparse.Namespace, config: Config) -> Options:
    """Those of `NAMES` that are set. Nothing is imported yet."""
    given = {name: getattr(args, name) for name in NAMES}
    given |= {name: given[name] or args.layers for name in _BRANCHES}
    if isinstance(config, DQNConfig) and not config.dueling:
        if args.critic_layers:
            raise UserError("--critic-layers does nothing without --dueling.")
        given["critic_layers"] = None
    if args.shared_layers and isinstance(config, OffPolicyConfig) and not isinstance(config, DQNConfig):
        raise UserError(f"--shared-layers does not fit --algo {args.algo}, whose actor and critics share nothing.")
    if "hidden_size" in args and (args.layers or all(given[name] for name in _BRANCHES)):
        raise UserError("--hidden-size N is short for --layers N N. Give only one of them.")
    for sizes in filter(None, map(given.get, _SIZES)):
        if len(sizes) > MAX_LAYERS or (0 in sizes and len(sizes) > 1):
            raise UserError(f"Layers must be up to {MAX_LAYERS} sizes above 0, or a single 0, and not {sizes}.")
    if args.extractor is not None:
        given["extractor"] = str(_extractor(args.extractor))
    return {name: value for name, value in given.items() if value is not None}


def _extractor(text: str) -> Call:
    call = Call.parse(text)
    if call.is_built_in and (call.name not in _EXTRACTORS or call.kwargs):
        raise UserError(f"--extractor {text} is not one of {', '.join(_EXTRACTORS)}, or of the form MODULE:NAME.")
    return call


def has_layers(options: Options, config: Config) -> bool:
    """Whether an off-policy algorithm's network has any hidden layer."""
    usual = dict.fromkeys(_BRANCHES, [getattr(config, "hidden_size", 0)])
    return any(any((usual | options).get(name, ())) for name in _SIZES)


def users_extractor(options: Options) -> Call | None:
    call = Call.parse(options.get("extractor", "none"))
    return None if call.is_built_in else call


def for_images(options: Options, has_images: bool) -> bool:
    """Whether to start from the algorithm's network for images."""
    return options["extractor"] != "none" if options.get("extractor") in _EXTRACTORS else has_images


def shaped(base: Architecture, options: Options, has_images: bool) -> Architecture:
    """A network as these options change it. This imports a user's extractor."""
    changes: Options = {
        name.removesuffix("_layers"): tuple(filter(None, options[name])) for name in _SIZES if name in options
    }
    if "shared" in changes:
        changes["shared_layer_norm"] = base.layer_norm
    if "activation" in options:
        changes["activation"] = options["activation"]
    if "extractor" in options:
        changes |= _with_extractor(Call.parse(options["extractor"]), has_images)
    architecture = dataclasses.replace(base, **changes)
    if "activation" in options and not (architecture.shared or architecture.actor or architecture.critic):
        raise UserError("--activation does nothing, since no hidden layer follows the extractor. Add --layers.")
    return architecture


def load_extractor(call: Call) -> Any:
    module = call.load("--extractor")
    with fitting_arguments(f"--extractor {call.path}, which is given the observations' shape first,"):
        inspect.signature(module).bind((), **call.kwargs)
    return module


def _with_extractor(call: Call, has_images: bool) -> Options:
    if call.is_built_in:
        return {"extractor": None if call.name == "none" else call.name, "extractor_kwargs": {}}
    module = load_extractor(call)
    # Only images are scaled by their bounds.
    return {"extractor": module, "extractor_kwargs": call.kwargs} | ({} if has_images else {"divisor": 1})
