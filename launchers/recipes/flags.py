"""The flag `--config`. Without it, nothing here loads torch."""

import argparse

from baselines_compat.algorithms.config import Config
from launchers.cli.loading import load_torch
from launchers.presets.base import Preset
from launchers.recipes.recipe import Recipe


def add_recipe_flags(parser: argparse.ArgumentParser) -> None:
    summary = "take the defaults from --env's entry in this file of rl-baselines-zoo's, and from the old class"
    parser.add_argument("--config", metavar="FILE", help=summary)
    # The steps are left unset, so that those which are given can be told from the default.
    steps = parser._option_string_actions["--num-timesteps"]
    steps.help, steps.default = f"{steps.help} (default: {steps.default})", None


def with_recipe(
    preset: Preset, args: argparse.Namespace, defaults: Config
) -> tuple[argparse.Namespace, Config, Recipe | None]:
    """The arguments with their gaps filled, the defaults of the algorithm's flags, and what no flag sets."""
    if args.config is None:
        steps = preset.parser().get_default("num_timesteps") if args.num_timesteps is None else args.num_timesteps
        return argparse.Namespace(**vars(args) | {"num_timesteps": steps}), defaults, None
    load_torch()
    from launchers.recipes import entry

    return entry.apply(preset, args)
