"""How a model is played, for `evaluate` and `report` alike."""

import argparse
import functools

from baselines_compat.cmd_util import whole_number
from launchers.cli.arguments import MAX_SEED, within
from launchers.evaluate.summary import MAX_EPISODES
from launchers.presets.atari import add_protocol_flags

OWN_FLAGS = ("imports", "wrappers", "extractors", "env_args", "without")


def add_playing_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("evaluation").add_argument
    add("--episodes", type=within(whole_number, 1, MAX_EPISODES), default=10, help="episodes of each env")
    add("--epsilon", type=within(float, 0, 1), default=0.0, help="the share of random actions")
    horizon = "cut an episode after this many steps (default: the env's own limit, and a report's 108,000 Atari frames)"
    add("--horizon", type=within(whole_number, 1, 10**12), metavar="STEPS", help=horizon)
    add("--deterministic", action="store_true", help="take an actor-critic's best action, as other models always do")
    add("--seed", type=within(int, 0, MAX_SEED), default=0, help="the random seed")
    add_opening_flags(parser)


def add_opening_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("opening a model").add_argument
    repeated = functools.partial(add, action="append", default=[])
    repeated("--import", dest="imports", metavar="MODULE", help="a module with your env or its id; may be repeated")
    wrapper = "a wrapper of yours that the model learnt under, as in training; may be repeated"
    repeated("--wrapper", dest="wrappers", metavar="MODULE:NAME", help=wrapper)
    extractor = "the module of yours that the model learnt with"
    repeated("--extractor", dest="extractors", metavar="MODULE:NAME", help=extractor)
    argument = "an argument for the env of a launcher's model (default: its own, if that is a number or a word)"
    repeated("--env-arg", dest="env_args", metavar="NAME=VALUE", help=argument)
    without = "a wrapper to leave out, or step to play a network without its policy's own step method; may be repeated"
    repeated("--without", metavar="NAME", help=without)
    add_protocol_flags(parser, None)
