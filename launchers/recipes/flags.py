"""The flag `--config`. Without it, nothing here loads torch."""

import argparse
from pathlib import Path

from baselines_compat.algorithms.config import Config
from baselines_compat.algorithms.table import ALGORITHMS
from baselines_compat.parallel.exits import Exit
from baselines_compat.support.errors import UserError
from launchers.cli.loading import load_torch
from launchers.presets.base import Preset
from launchers.recipes.recipe import Recipe


def add_recipe_flags(parser: argparse.ArgumentParser) -> None:
    summary = "a file of rl-baselines-zoo's hyperparameters; its entry and the old class then give the defaults"
    parser.add_argument("--config", metavar="FILE", help=summary)
    parser.add_argument("--config-entry", metavar="NAME", help="the entry to take (default: that of --env, or atari)")
    # The steps are left unset, so that those which are given can be told from the default.
    steps = parser._option_string_actions["--num-timesteps"]
    steps.help, steps.default = f"{steps.help} (default: {steps.default})", None


def check_default_algo(default: str, path: str | None) -> None:
    """Many entries for other algorithms would also fit the one that is trained without `--algo`."""
    if path and (stem := Path(path).stem) in ALGORITHMS and stem != default:
        raise Exit(f"--config {path} is named after {stem}, and the default algorithm is {default}. Give --algo.")


def with_recipe(
    preset: Preset, args: argparse.Namespace, defaults: Config
) -> tuple[argparse.Namespace, Config, Recipe | None]:
    """The arguments with their gaps filled, the defaults of the algorithm's flags, and what no flag sets."""
    if args.config is not None:
        load_torch()
        from launchers.recipes import entry

        return entry.apply(preset, args, defaults)
    if args.config_entry is not None:
        raise UserError("--config-entry does nothing without --config.")
    steps = preset.parser().get_default("num_timesteps") if args.num_timesteps is None else args.num_timesteps
    return argparse.Namespace(**vars(args) | {"num_timesteps": steps}), defaults, None
