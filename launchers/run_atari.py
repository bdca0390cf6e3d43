"""Train PPO on one or more Atari games.

mpirun -n 8 python -m launchers.run_atari --env BreakoutNoFrameskip-v4
"""

import argparse
import dataclasses
import math
from collections.abc import Callable
from typing import Any

from baselines_compat import cmd_util
from baselines_compat.agents.architecture import SMALLEST_IMAGE, Architecture
from baselines_compat.atari import PROTOCOLS, Protocol, get_protocol, make_pipeline
from baselines_compat.atari.ids import for_games
from baselines_compat.atari.view import VARIANCE_FLOOR
from baselines_compat.errors import UserError
from launchers.job.main import main
from launchers.job.preset import Options, Preset
from launchers.job.settings import flag

_FIELDS = dataclasses.fields(Protocol)


def add_protocol_flags(parser: argparse.ArgumentParser, default: str | None) -> None:
    add = parser.add_argument_group("preprocessing").add_argument
    add("--protocol", choices=PROTOCOLS, default=default, help="the flags below change its fields")
    for field in _FIELDS:
        kind: dict[str, Any] = {"type": type(field.default) if field.default is not None else float}
        if field.type is bool:
            kind = {"action": argparse.BooleanOptionalAction}
        add(flag(field.name), default=argparse.SUPPRESS, help=field.metadata["help"], **kind)


def protocol_fields(source: Options) -> Options:
    return {field.name: source[field.name] for field in _FIELDS if field.name in source}


class Atari(Preset):
    name = "run_atari"

    def parser(self) -> argparse.ArgumentParser:
        parser = cmd_util.atari_arg_parser()
        add_protocol_flags(parser, "deepmind")
        return parser

    def options(self, args: argparse.Namespace) -> Options:
        _, protocol = for_games(args.env, get_protocol(args.protocol, **protocol_fields(vars(args))))
        if protocol.size < SMALLEST_IMAGE:
            raise UserError(f"--size {protocol.size} is too small for the CNN, which needs {SMALLEST_IMAGE}.")
        return {"protocol": args.protocol} | dataclasses.asdict(protocol)

    def sample_bytes(self, options: Options) -> int:
        return math.prod(Protocol(**protocol_fields(options)).shape)

    def make_env(self, env_id: str, options: Options, seed: int, monitor: Callable[[Any], Any]) -> Any:
        # Frames travel as bytes. The network scales them, and normalises them by statistics that all ranks share.
        protocol = dataclasses.replace(Protocol(**protocol_fields(options)), scale=False, normalize=False)
        return make_pipeline(env_id, protocol, seed, monitor)

    def architecture(self, options: Options, observation_space: Any) -> Architecture:
        return Architecture(extractor="cnn", normalize=options["normalize"], variance_floor=VARIANCE_FLOOR)


if __name__ == "__main__":
    main(Atari())
