"""How a model is played, for `evaluate` and `report` alike."""

import argparse
from typing import Any

from baselines_compat.cmd_util import whole_number
from launchers.cli.arguments import MAX_SEED, within
from launchers.evaluate.summary import MAX_EPISODES
from launchers.presets.atari import add_protocol_flags


def add_playing_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("evaluation").add_argument
    add("--episodes", type=within(whole_number, 1, MAX_EPISODES), default=10, help="episodes of each game")
    add("--epsilon", type=within(float, 0, 1), default=0.0, help="the share of random actions")
    add("--horizon", type=within(whole_number, 1, 10**12), metavar="STEPS", help="cut an episode after this many steps")
    add("--deterministic", action="store_true", help="take an actor-critic's best action, and do not draw one")
    add("--seed", type=within(int, 0, MAX_SEED), default=0, help="the random seed")
    each: dict[str, Any] = {"action": "append", "default": []}
    add("--import", **each, dest="imports", metavar="MODULE", help="a module of yours that registers the env")
    add("--wrapper", **each, dest="wrappers", metavar="MODULE:NAME", help="a wrapper of yours that it learnt under")
    add("--without", **each, metavar="NAME", help="a wrapper of yours to leave out")
    add_protocol_flags(parser, None)
