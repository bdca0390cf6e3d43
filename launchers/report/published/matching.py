"""A cell gets a published score only for the same algorithm, env, steps, schedule and metric."""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from baselines_compat.atari import PROTOCOLS, Protocol
from launchers.presets.atari import protocol_fields
from launchers.presets.games import HUMAN_FRAMES, USUAL_SKIP, game_of
from launchers.report.published.sources import Score, Series, Source, all_series
from launchers.report.reading.measure import Measure
from launchers.report.reading.result import EVALUATION, TRAINING, Result

# The zoo samples these algorithms' actions. The others take their best one, there as here.
_SAMPLING = ("a2c", "acer", "acktr", "ppo", "trpo")
# The parts of a protocol that change the game itself. The others, like hyperparameters, change only the learner.
_RULES = ("start", "start_max", "fire", "sticky", "full_action_space", "skip", "max_steps", "same_seed")


@dataclass
class Comparison:
    """What has been published for one cell. `misses` says why each near miss is no match.

    A curve may fit where no score does, since ours is always training's and may end anywhere.
    """

    score: Score | None = None
    curve: Series | None = None
    misses: list[str] = field(default_factory=list)


def _task(env_id: str) -> str:
    return game_of(env_id) or re.sub(r"-v\d+$", "", env_id.rpartition(":")[2])


def _rules(env_id: str, protocol: dict[str, Any]) -> dict[str, Any]:
    """With what the protocol leaves to the id filled in. A limit past the human's time hardly ever ends a game."""
    rules = {name: protocol.get(name, getattr(Protocol, name)) for name in _RULES}
    if rules["sticky"] is None:
        rules["sticky"] = 0.0 if env_id.endswith("-v4") else 0.25
    if rules["max_steps"] * USUAL_SKIP >= HUMAN_FRAMES:
        rules["max_steps"] = 0
    return rules


def _other_env(series: Series, run: Result) -> Iterator[str]:
    if "NoFrameskip" in run.env_id and "protocol" in run.settings:
        ours, theirs = _rules(run.env_id, run.settings), _rules(series.env, vars(PROTOCOLS[series.source.protocol]))
        if differing := [f"{name}={value}" for name, value in theirs.items() if ours[name] != value]:
            yield f"plays under the protocol {series.source.protocol}, with {', '.join(differing)}"
    elif game_of(run.env_id):
        yield f"is for {series.env} in run_atari"
    elif run.env_id.rpartition(":")[2] != series.env:
        yield f"is for {series.env}"
    if "env" in run.settings:
        yield "trained on one env alone"
    if run.settings.get("env_arg"):
        yield "gave the env no arguments"
    # The zoo's only wrapper on these envs adds the time to the observation, and leaves the episodes as they are.
    if any("TimeFeatureWrapper" not in wrapper for wrapper in run.settings.get("wrapper", [])):
        yield "had no wrapper that could change the episodes"


def _other_training(series: Series, runs: list[Result]) -> Iterator[str]:
    settings, exploration = runs[0].settings, series.source.exploration_steps
    if exploration and round(settings["exploration_fraction"] * settings["num_timesteps"]) != exploration:
        yield f"lowers its exploration over {exploration:,} steps"
    if not exploration and settings["num_timesteps"] != series.steps[-1]:
        yield f"trained with --num-timesteps {series.steps[-1]}"
    if any(run.began_with for run in runs) or settings.get("load_digest"):
        yield "trained afresh, with no change on the way"


def _other_steps(series: Series, runs: list[Result], steps: int) -> Iterator[str]:
    if steps not in series.steps and len(series.steps) > 1:
        yield f"has scores at each {series.every:,} steps up to {series.steps[-1]:,}"
    elif steps not in series.steps and "stop_at" in runs[0].settings:
        yield "has only a final score"
    if not all(run.is_finished for run in runs):
        yield "counts no unfinished run"


def _other_metric(source: Source, run: Result, args: argparse.Namespace) -> Iterator[str]:
    if source.measure:
        if run.source != TRAINING or Measure.of(args) != source.measure:
            yield f"needs --scores training {source.measure.flags}"
        return
    changes = {
        "--deterministic": args.deterministic and run.name in _SAMPLING,
        "--epsilon": args.epsilon,
        "--horizon": args.horizon,
        "--without": args.without,
        "--success": args.success,
        "flags of the protocol": args.protocol or protocol_fields(vars(args)),
    }
    if run.source != EVALUATION:
        yield "needs --scores evaluation"
    if given := [flag for flag, value in changes.items() if value]:
        yield f"was played without {' or '.join(given)}"


def compare(runs: list[Result], steps: int, args: argparse.Namespace) -> Comparison:
    """`runs` are those of one cell, and `steps` where they end. No two sources share a metric, so one fits at most."""
    run, found = runs[0], Comparison()
    near = [series for series in all_series() if _task(series.env) == _task(run.env_id)]
    if "launcher" not in run.settings:
        return Comparison(misses=["Only a launcher's run records its algorithm and schedule"] if near else [])
    algo = run.name + "+her" * bool(run.settings.get("her"))
    for series in (series for series in near if series.algo == algo):
        unlike = [*_other_env(series, run), *_other_training(series, runs)]
        if not unlike and series.source.measure == Measure.of(args):
            found.curve = series
        unlike += [*_other_steps(series, runs, steps), *_other_metric(series.source, run, args)]
        if unlike:
            found.misses.append(f"That of {series.source.name} {', and '.join(unlike)}")
        else:
            found.score = series.at(steps)
    return found
