"""The flags of a run's evaluations."""

import argparse

from baselines_compat.cmd_util import whole_number
from baselines_compat.support.errors import UserError
from launchers.cli.arguments import flag_name, within
from launchers.evaluate.summary import MAX_EPISODES
from launchers.presets.base import Options

NAMES = ("eval_every", "eval_episodes", "eval_deterministic", "eval_horizon")
EPISODES = 10
HORIZON = 108_000


def add_flags(parser: argparse.ArgumentParser) -> None:
    add, steps = parser.add_argument_group("evaluation during training").add_argument, within(whole_number, 1, 10**13)
    often = "play separate envs this often and at the end, and keep best_model.zip (default: never)"
    add("--eval-every", type=steps, metavar="STEPS", help=often)
    episodes = f"episodes of each env in an evaluation (default: {EPISODES})"
    add("--eval-episodes", type=within(whole_number, 1, MAX_EPISODES), metavar="N", help=episodes)
    add("--eval-deterministic", action="store_true", help="take an actor-critic's best action, as others always do")
    horizon = f"cut an episode after this many steps (default: {HORIZON:,}, or as many Atari frames)"
    add("--eval-horizon", type=steps, metavar="STEPS", help=horizon)


def options(args: argparse.Namespace) -> Options:
    """Those of `NAMES` that are set."""
    given = {name: value for name in NAMES if (value := getattr(args, name))}
    if given and not args.eval_every:
        raise UserError(f"{flag_name(next(iter(given)))} does nothing without --eval-every.")
    return given and given | {"eval_episodes": args.eval_episodes or EPISODES}
