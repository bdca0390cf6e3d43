"""A training command's parser. An algorithm's flags are made from its Config."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any

from baselines_compat.algorithms.config import Config, Flag
from baselines_compat.algorithms.table import ALGORITHMS, defaults_of
from baselines_compat.cmd_util import whole_number
from baselines_compat.parallel import timeouts
from baselines_compat.parallel.exits import Exit
from baselines_compat.parallel.world import World
from launchers.cli import command
from launchers.cli.arguments import MAX_ENVS, flag_name, shown, within
from launchers.job import evaluation_flags, start_flags
from launchers.presets import layers
from launchers.presets.base import Preset
from launchers.recipes.flags import add_recipe_flags, check_default_algo

MAX_TIMESTEPS = 10**13
REPORT_STEPS = 1000
_EPILOG = f"""The steps are rounded up to whole rollouts. Env i is seeded with {MAX_ENVS} * SEED + i, so two seeds never
share an env's seed. --play, where there is one, plays five episodes."""


def default_config(algo: str, preset: Preset) -> Config:
    defaults = defaults_of(algo)
    return defaults.get(preset.domain, defaults["small"])


def parse(preset: Preset, argv: Sequence[str] | None, world: World) -> argparse.Namespace:
    """Of the algorithm's flags, the result has only those that were given."""
    algo, others = split_algo(argv)
    refuse_other_flags(others, algo, preset)
    return command.parse(make_parser(preset, algo), argv, world)


def split_algo(argv: Sequence[str] | None) -> tuple[str, list[str]]:
    """The algorithm, which decides what flags there are, and the other arguments."""
    first = argparse.ArgumentParser(add_help=False)
    _add_algo(first)
    first.add_argument("--config")
    chosen, others = command.refusing(first).parse_known_args(argv, argparse.Namespace(algo=None))
    if chosen.algo is None:
        check_default_algo(first.get_default("algo"), chosen.config)
    return chosen.algo or first.get_default("algo"), others


def make_parser(preset: Preset, algo: str) -> argparse.ArgumentParser:
    parser = preset.parser()
    parser.prog, parser.description, parser.epilog = f"python -m launchers.{preset.name}", preset.__doc__, _EPILOG
    _add_algo(parser)
    _add_job_flags(parser, preset)
    add_recipe_flags(parser)
    layers.add_flags(parser)
    start_flags.add_flags(parser)
    evaluation_flags.add_flags(parser)
    _add_config_flags(parser, algo, default_config(algo, preset))
    return parser


def _add_algo(parser: argparse.ArgumentParser) -> None:
    summary = "the algorithm; --algo NAME --help lists its flags"
    parser.add_argument("--algo", type=str.lower, choices=ALGORITHMS, default="ppo", help=summary)


def _add_job_flags(parser: argparse.ArgumentParser, preset: Preset) -> None:
    add, steps = parser.add_argument, within(whole_number, 1, MAX_TIMESTEPS)
    envs = f"envs over all ranks (default: {preset.num_envs}, rounded up to fill the ranks, or a continued run's own)"
    add("--num-envs", type=within(whole_number, 1, MAX_ENVS), metavar="N", help=envs)
    folder = "the run's folder; a run that is there is continued (default: a new folder under runs/)"
    add("--log-dir", metavar="FOLDER", help=folder)
    device = "cpu, cuda or cuda:N; auto deals out the GPUs, if the network has a CNN or a layer of over 50,000 weights"
    add("--device", default="auto", help=device)
    workers = (
        "env processes per rank; 0 steps the envs in the rank "
        "(default: for built-in envs the fastest number, by a timing of one, and else one for each env)"
    )
    add("--workers", type=within(whole_number, 0, MAX_ENVS), metavar="N", help=workers)
    often = "seconds between checkpoints, or 0 for as often as possible"
    add("--checkpoint-every", type=within(float, 0, 10**9), default=300, metavar="SECONDS", help=often)
    lossy = "resume even though the checkpoint lacks some of an env's state, so that the result may differ"
    add("--accept-losses", action="store_true", help=lossy)
    early = "end the run here, while its schedules follow --num-timesteps; raise it to go on (default: at that total)"
    add("--stop-at", type=steps, metavar="STEPS", help=early)
    add("--save-every", type=steps, metavar="STEPS", help="keep a copy of the model this often (default: never)")
    rows = f"steps between rows of progress.csv (default: one rollout for ppo, trpo and gail, and else {REPORT_STEPS})"
    add("--report-every", type=steps, metavar="STEPS", help=rows)
    silence = "end the job if an env or a rank gives no sign of life for this long, or 0 to wait for ever"
    add("--env-timeout", type=within(float, 0, 10**8), default=timeouts.timeout(), metavar="SECONDS", help=silence)
    add("--tensorboard", action="store_true", help="also write TensorBoard logs, in the run folder")


def _add_config_flags(parser: argparse.ArgumentParser, algo: str, config: Config) -> None:
    group = parser.add_argument_group(f"--algo {algo}")
    for name, flag in config.flags().items():
        default = getattr(config, name)
        summary = flag.help if default == "" else f"{flag.help} (default: {shown(default)})"
        group.add_argument(flag_name(name), default=argparse.SUPPRESS, help=summary, **_kind(flag, default))


def _kind(flag: Flag, default: object) -> dict[str, Any]:
    if isinstance(default, bool):
        return {"action": argparse.BooleanOptionalAction}
    if flag.choices:
        return {"type": str.lower, "choices": flag.choices}
    if default == "":
        return {"metavar": "FILE"}
    if isinstance(default, int):
        return {"type": within(whole_number, flag.low, flag.high), "metavar": "N"}
    number = within(float, flag.low, flag.high)
    return {"type": _or_auto(number), "metavar": "X|auto"} if default == "auto" else {"type": number, "metavar": "X"}


def _or_auto(convert: Callable[[str], float]) -> Callable[[str], float | str]:
    def number(text: str) -> float | str:
        return "auto" if text.lower() == "auto" else convert(text)

    return number


def refuse_other_flags(arguments: list[str], algo: str, preset: Preset) -> None:
    """Name the algorithms that a flag belongs to. Otherwise argparse might take it for a short form of another."""
    own = default_config(algo, preset).flags()
    for flag in (argument.partition("=")[0] for argument in arguments if argument.startswith("--")):
        name = flag.removeprefix("--").removeprefix("no-").replace("-", "_")
        owners = [other for other in ALGORITHMS if name in default_config(other, preset).flags()]
        if owners and name not in own:
            raise Exit(f"{flag} is a flag of --algo {', '.join(owners)}, and not of {algo}. See --algo {algo} --help.")
