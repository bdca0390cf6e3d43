"""Finding runs, and reading their logs: a launcher's, a swept script's, or only an old run's monitor files."""

import argparse
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from baselines_compat.atari.ids import recorded_dumps, split_ids
from baselines_compat.checkpoints.index import newest_first
from baselines_compat.logs import description
from baselines_compat.logs.curves import UNKNOWN_ENV, Curve, curves_of
from baselines_compat.logs.monitor import EXTENSION
from baselines_compat.logs.results import monitor_files
from baselines_compat.support import files
from baselines_compat.support.errors import UserError
from launchers.job import evaluation_flags
from launchers.presets.games import USUAL_SKIP
from launchers.report.reading import monitors, paths
from launchers.report.reading.measure import Measure
from launchers.report.reading.result import EVALUATION, STEP_TOLERANCE, Result
from launchers.sweep.run import RECORD, Run, saved_steps

_MONITOR_ENDINGS = (EXTENSION, "monitor.json")
_ENV_FLAG = re.compile(r"--(gym-)?(env|game)(-?(id|name))?")
_SEED_FLAG = re.compile(r"--(random-|rng-|manual-|env-)?seed")


class AmbiguousFile(UserError):
    """A flag fits several of a run's files. Unlike a damaged run, this ends the report."""


def _is_launchers(folder: Path) -> bool:
    """Other tools, such as Sacred, write a run.json too."""
    content = files.content(folder / description.NAME)
    return b'"launcher"' in content or all((folder / name).exists() for name in ("checkpoints", "0.monitor.csv"))


def _runs_under(root: Path) -> Iterator[Path]:
    seen = set()
    # People gather runs by linking to them.
    for folder, inner, names in os.walk(root, followlinks=True):
        is_whole = RECORD in names or _is_launchers(Path(folder))
        is_new = (real := os.path.realpath(folder)) not in seen
        seen.add(real)
        inner[:] = sorted(name for name in inner if is_new and not is_whole and not name.startswith("."))
        if is_new and (is_whole or any(name.endswith(_MONITOR_ENDINGS) for name in names)):
            yield Path(folder)


def find_runs(roots: list[Path]) -> dict[Path, Path]:
    """Each run's folder, and the root under which it was found."""
    found: dict[Path, tuple[Path, Path]] = {}
    for root in roots:
        if not (folders := list(_runs_under(root))):
            raise UserError(f"There are no runs or monitor files in or under {root}.")
        found = {folder.resolve(): (folder, root) for folder in folders} | found
    return dict(sorted(found.values()))


def _gap(folder: Path, curves: list[Curve], steps: int) -> str | None:
    """What a launcher's monitor files lack. A checkpoint has copies of them, unless it is of an early format."""
    latest = newest_first(folder / "checkpoints")[:1]
    copies = [copy for checkpoint in latest for copy in sorted(checkpoint.glob(f"*{EXTENSION}.copy"))]
    for copy in copies:
        if files.content(folder / copy.stem).strip().count(b"\n") < files.content(copy).strip().count(b"\n"):
            return f"Its {copy.stem} has fewer episodes than its checkpoint. Its launcher's command rebuilds it."
    logged = sum(sum(monitors.steps(curve).values()) for curve in curves)
    if curves and not copies and logged < (1 - STEP_TOLERANCE) * steps:
        ended = sum(int(curve.steps[-1]) for curve in curves)
        return f"It has monitor files for only {ended:,} of its {steps:,} steps."
    return None


def _began_with(described: description.Description) -> str | None:
    return ", ".join(f"{name} {value}" for earlier in described.earlier for name, value in earlier.items()) or None


def _of_launcher(folder: Path, run: Run | None, args: argparse.Namespace) -> list[Result]:
    described = description.read(folder)
    if described is None or not {"env", "seed", "num_timesteps"} <= described.settings.keys():
        raise UserError(f"Its {description.NAME} is missing or incomplete. Its launcher's command rebuilds it.")
    # A sweep may tell its runs apart by a flag such as --workers. Either may have asked for more steps since.
    swept = run.task.settings if run else {}
    settings = described.settings | swept | described.settings
    settings["num_timesteps"] = max(settings["num_timesteps"], swept.get("num_timesteps", 0))
    last_step = max(description.last_step(asked) for asked in (described.settings, swept) if asked)
    settings.pop("stop_at", None)
    if last_step < settings["num_timesteps"]:
        settings["stop_at"] = last_step
    # A file's digest is a setting too, and evaluations change no training.
    for name in ("expert_path", "load", "vec_normalize", *evaluation_flags.NAMES):
        settings.pop(name, None)
    env_ids, seed, steps = split_ids(settings["env"]), str(settings.pop("seed")), saved_steps(folder)
    dumps = recorded_dumps(env_ids, settings.pop("roms", None)) if settings.get("launcher") == "run_atari" else {}
    is_played = args.scores == EVALUATION
    needs_curves = args.figures or not is_played
    curves = curves_of(monitor_files(folder), score=Measure.of(args).column) if needs_curves else []
    if gap := _gap(folder, curves, steps) if needs_curves else None:
        curves = []
    by_env = {curve.env_id: curve for curve in curves}
    if len(env_ids) == 1:
        del settings["env"]
        by_env = dict(zip(env_ids, curves, strict=False))  # A monitor has the id without its package.
    known: dict[str, Any] = {
        "is_finished": steps >= last_step,
        "versions": described.versions | {f"ROM of {game}": dump for game, dump in dumps.items()},
        "code": run.code() if run else {},
        "began_with": _began_with(described),
        "gap": gap,
        "model": folder / "model.zip" if is_played else None,
    }
    skip = settings.get("skip", USUAL_SKIP)
    scores = {env_id: monitors.scores(by_env.get(env_id), Measure.of(args), skip) for env_id in env_ids}
    return [
        Result(folder, env_id, settings["algo"], settings, seed, steps, **known | scores[env_id]) for env_id in env_ids
    ]


def _only_match(folder: Path, pattern: str | None, flag: str) -> Path | None:
    found = sorted(folder.glob(pattern)) if pattern else []
    if len(found) > 1:
        raise AmbiguousFile(f"{flag} {pattern} fits both {found[0]} and {found[1]}. It must fit one file of a run.")
    return found[0] if found else None


def _model_in(folder: Path, args: argparse.Namespace) -> dict[str, Any]:
    model = _only_match(folder, args.model, "--model")
    statistics = model and _only_match(folder, args.vec_normalize, "--vec-normalize")
    return {"model": model, "statistics": statistics}


def _names_env(value: str, env_id: str) -> bool:
    """Whether a flag is only a spelling of the monitors' id. Otherwise it may choose among variants of that env."""
    given, known = (re.sub(r"[\W_]", "", text.lower()) for text in (value.rpartition(":")[2], env_id))
    return given in known


def _of_script(run: Run, args: argparse.Namespace) -> list[Result]:
    values = run.task.values
    env_flags = [name for name in values if _ENV_FLAG.fullmatch(name) and isinstance(values[name], str)]
    seed_flags = [name for name in values if _SEED_FLAG.fullmatch(name) and str(values[name]).isdecimal()]
    name = str(values.get("--algo") or values.get("--alg") or Path(values["script"]).name.removesuffix(".py"))
    seed = "/".join(str(values[flag]) for flag in sorted(seed_flags)) or None
    env_id = values[env_flags[-1]] if env_flags else UNKNOWN_ENV
    by_env = {
        env_id if curve.env_id == UNKNOWN_ENV else curve.env_id: monitors.steps(curve)
        | monitors.scores(curve, Measure.of(args))
        for curve in monitors.curves_under(run.files, args)
    }
    known: dict[str, Any] = _model_in(run.files, args) | {"is_finished": run.is_finished(), "code": run.code()}
    if not by_env and not (known["model"] and env_flags):
        advice = f"It has no episodes in monitor files under {run.files}. To play its model, give --model."
        raise UserError(advice if known["is_finished"] else "It is unfinished.")
    by_env = by_env or {env_id: {"steps": run.reading().steps}}
    results = []
    for env_id, own in by_env.items():
        dropped = seed_flags + [flag for flag in env_flags if _names_env(values[flag], env_id)]
        settings, defaults = (
            {flag: value for flag, value in flags.items() if flag not in dropped}
            for flags in (run.task.settings, run.task.defaults)
        )
        results.append(Result(run.folder, env_id, name, settings, seed, defaults=defaults, **known | own))
    return results


def _of_old_run(folder: Path, root: Path, args: argparse.Namespace) -> list[Result]:
    """Its setting is its path. It is named once all the others are known."""
    if (curves := monitors.curves_in(folder, args)) is None:
        return []
    if not curves:
        raise UserError("None of its episodes has ended.")
    results = []
    for curve in curves:
        experiment, seed = paths.experiment_and_seed(folder, root, curve.env_id, args.seed_pattern)
        known = monitors.steps(curve) | monitors.scores(curve, Measure.of(args)) | _model_in(folder, args)
        results.append(Result(folder, curve.env_id, "", {"folders": experiment}, seed, **known))
    return results


def read_run(folder: Path, root: Path, args: argparse.Namespace) -> list[Result]:
    """Raises `UserError` with the reason why the run cannot be counted."""
    run = Run.open(folder) if (folder / RECORD).exists() else None
    if run and not run.task.launcher:
        return _of_script(run, args)
    if _is_launchers(folder):
        return _of_launcher(folder, run, args)
    if run:
        raise UserError("It has not begun to train.")
    return _of_old_run(folder, root, args)
