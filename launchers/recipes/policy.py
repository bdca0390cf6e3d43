"""An entry's `policy` and `policy_kwargs`."""

import argparse
from typing import Any

from baselines_compat.support.errors import UserError
from launchers.presets.layers import MAX_UNITS
from launchers.recipes import values
from launchers.recipes.file import Entry

# The zoo's own classes: the algorithms that each is for, and how it differs from their MlpPolicy.
_ZOO_POLICIES: dict[str, tuple[str, dict[str, Any]]] = {
    "CustomDQNPolicy": ("dqn", {"layers": [64], "layer_norm": True}),
    "CustomMlpPolicy": ("ppo a2c acktr acer trpo", {"layers": [16]}),
    "CustomSACPolicy": ("sac", {"layers": [256, 256]}),
}


def take(entry: Entry, args: argparse.Namespace) -> tuple[str, dict[str, Any]]:
    """The name of a stock policy, and its arguments."""
    name = entry.pop("policy", None)
    if not isinstance(name, str):
        raise values.refusal("policy", name, "a name such as MlpPolicy")
    kwargs = values.keywords("policy_kwargs", entry.pop("policy_kwargs", None))
    _check(kwargs)
    if name in _ZOO_POLICIES:
        algos, own = _ZOO_POLICIES[name]
        if args.algo not in algos.split():
            raise UserError(f"policy {name} is for --algo {' or '.join(algos.split())}, and not for {args.algo}.")
        name, kwargs = "MlpPolicy", own | kwargs
    if "Lstm" in name and args.algo == "trpo":
        raise UserError(f"policy {name} has an LSTM, which trpo cannot train.")
    flags = {flag: getattr(args, flag) for flag in ("layer_norm", "dueling") if flag in args}
    if "hidden_size" in args:
        flags["layers"] = [args.hidden_size] * 2 if args.hidden_size else []
    if "dueling" in flags and name.startswith("Ln"):  # The old LnMlpPolicy is always dueling.
        name, kwargs = name.removeprefix("Ln"), {"layer_norm": True} | kwargs
    return name, kwargs | flags


def _check(kwargs: dict[str, Any]) -> None:
    for name, value in kwargs.items():
        key = f"policy_kwargs' {name}"
        if name in ("layer_norm", "dueling"):
            values.switch(key, value)
        elif name == "n_lstm":
            kwargs[name] = values.count(key, value, 1, MAX_UNITS)
        elif name in ("layers", "net_arch"):
            if not isinstance(value, list | None):
                raise values.refusal(key, value, "a list")
            for part in values.parts(value or []):
                if not isinstance(part, list | dict) and part != "lstm":
                    values.count(f"Each size in {key}", part, 1, MAX_UNITS)
        elif name == "cnn_extractor":
            raise UserError(f"{key} would be code. Leave it out, and give --extractor.")
        elif name not in ("act_fun", "feature_extraction", "reg_weight"):
            raise UserError(f"{key} is not an argument of a policy.")
