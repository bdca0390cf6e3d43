"""Atari games under a protocol."""

import argparse
import dataclasses
from typing import Any

from baselines_compat import cmd_util
from baselines_compat.atari import PROTOCOLS, Protocol, get_protocol, make_pipeline
from baselines_compat.atari.ids import dumps_of, for_games
from baselines_compat.atari.view import VARIANCE_FLOOR
from baselines_compat.checkpoints.users_wrappers import UsersWrappers
from baselines_compat.envs import Env
from baselines_compat.envs.spaces import Space
from baselines_compat.networks.architecture import SMALLEST_IMAGE, Architecture
from baselines_compat.parallel import launch
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once
from launchers.cli.arguments import flag_name, shown
from launchers.presets import calls, own_env
from launchers.presets.base import AddMonitor, Options, Preset

_FIELDS = dataclasses.fields(Protocol)


def add_protocol_flags(parser: argparse.ArgumentParser, default: str | None) -> None:
    """Without a `default`, the protocol is a model's own."""
    usual = "the protocol's. Those shown are deepmind's" if default else "the model's own, or else that of --protocol"
    add = parser.add_argument_group("Atari preprocessing", f"Each flag's default is {usual}.").add_argument
    add("--protocol", choices=PROTOCOLS, default=default, help="a named set of values for the flags below")
    for field in _FIELDS:
        kind: dict[str, Any] = {"type": type(field.default) if field.default is not None else float}
        allowed, summary = field.metadata["allowed"], field.metadata["help"]
        if field.type is bool:
            kind = {"action": argparse.BooleanOptionalAction}
        elif field.type is str:
            kind["metavar"] = f"{{{','.join(allowed)}}}"
        else:
            kind["metavar"] = "N" if field.type is int else "X"
        if default:
            summary += f" (default: {shown(field.default)})"
        add(flag_name(field.name), default=argparse.SUPPRESS, help=summary, **kind)


def protocol_fields(source: Options) -> Options:
    return {field.name: source[field.name] for field in _FIELDS if field.name in source}


class Atari(Preset):
    """Train on an Atari game, or on several, whose ids have commas between them."""

    name = "run_atari"
    domain = "atari"

    def parser(self) -> argparse.ArgumentParser:
        parser = cmd_util.atari_arg_parser()
        add_protocol_flags(parser, "deepmind")
        own_env.add_flags(parser, stacks=False)
        return parser

    def options(self, args: argparse.Namespace, off_policy: bool) -> Options:
        if getattr(args, "her", False):
            raise UserError("--her needs a goal env, which no Atari game is. Use launchers.run_robotics.")
        if "scale" in args and launch.rank() == 0:
            say_once("--scale and --no-scale change nothing in training, since the network always scales the frames.")
        env_ids, protocol = for_games(args.env, get_protocol(args.protocol, **protocol_fields(vars(args))))
        if protocol.size < SMALLEST_IMAGE:
            raise UserError(f"--size {protocol.size} is too small for the CNN, which needs {SMALLEST_IMAGE}.")
        for name, value in calls.arguments(args.env_arg or []).items():
            if name not in ("mode", "difficulty") or type(value) is not int:
                raise UserError(f"--env-arg {name}={value}: a game takes only whole numbers as mode and difficulty.")
        game = {"protocol": args.protocol} | dataclasses.asdict(protocol) | {"roms": dumps_of(env_ids, protocol)}
        return game | own_env.options(args)

    def make_env(self, env_id: str, options: Options, seed: int, monitor: AddMonitor) -> Env:
        # Frames travel as bytes. The network scales them, and normalises them by statistics that all ranks share.
        protocol = dataclasses.replace(Protocol(**protocol_fields(options)), scale=False, normalize=False)
        env = make_pipeline(env_id, protocol, seed, monitor, **calls.arguments(options.get("env_arg", [])))
        if not options.get("wrapper"):
            return env
        return UsersWrappers(env, lambda game: own_env.wrap_all(game, options), seed)

    def has_images(self, observation_space: Space) -> bool:
        return True

    def with_inputs(self, architecture: Architecture, options: Options, observation_space: Space) -> Architecture:
        return dataclasses.replace(architecture, normalize=options["normalize"], variance_floor=VARIANCE_FLOOR)

    def stack(self, options: Options) -> int:
        return options["stack"]
