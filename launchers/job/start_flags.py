"""The flags that name a model to start from."""

import argparse

from baselines_compat.support.errors import UserError
from launchers.presets.base import Options

NAMES = ("load", "vec_normalize")


def add_flags(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("starting from a saved model").add_argument
    add("--load", metavar="MODEL", help="take the network, weights and statistics of this model file or run folder")
    statistics = "its VecNormalize's pickle, or the folder of obs_rms.pkl (default: those in the model, or beside it)"
    add("--vec-normalize", metavar="PATH", help=statistics)


def options(args: argparse.Namespace) -> Options:
    """Those of `NAMES` that are set."""
    given = {name: value for name in NAMES if (value := getattr(args, name)) is not None}
    if given and not args.load:
        raise UserError("--load needs a path." if "load" in given else "--vec-normalize does nothing without --load.")
    return given
