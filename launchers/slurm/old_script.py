"""From the arguments of `script.sh` to those of the script runner."""

import os
from pathlib import Path

from baselines_compat.parallel import slurm_job
from baselines_compat.support.errors import UserError

_USAGE = (
    "Usage: sbatch [SBATCH FLAGS] script.sh [--every-rank] [--checkpoint-dir FOLDER] [--checkpoint-every SECONDS] "
    "[--accept-losses] (SCRIPT.py | NOTEBOOK.ipynb | -m MODULE) [ARGS]"
)


def split(arguments: list[str]) -> tuple[dict[str, str], list[str]]:
    """Our options, and the script with its own arguments. Ours end at the script's name."""
    options, rest = {}, list(arguments)
    while rest and rest[0].startswith("-") and rest[0] != "-m":
        word = rest.pop(0)
        flag, equals, value = word.partition("=")
        if flag in ("--checkpoint-dir", "--checkpoint-every"):
            options[flag] = rest.pop(0) if rest and not equals else value
            if not options[flag] or options[flag].startswith("--"):
                raise UserError(f"{flag} needs a value. {_USAGE}")
        elif word in ("--every-rank", "--spread", "--accept-losses"):
            options[word] = ""
        else:
            raise UserError(f"script.sh has no option {word}. Those of sbatch go before script.sh. {_USAGE}")
    if "--every-rank" in options and "--spread" in options:
        raise UserError("--spread runs the script once, and --every-rank on each task. Choose one.")
    if rest in ([], ["-m"]):
        raise UserError(f"Name the script to run. {_USAGE}")
    if rest[0] != "-m" and not os.path.exists(rest[0]):
        raise UserError(f"There is no script {rest[0]!r}, as seen from {os.getcwd()}.")
    return options, rest


def _folder(given: str | None, script: list[str]) -> Path:
    if given:
        task = os.environ.get("SLURM_ARRAY_TASK_ID")
        return Path(given, f"task{task}") if task else Path(given)
    label = script[1] if script[0] == "-m" else Path(script[0]).stem
    folder = Path("runs", f"{label}-job{slurm_job.name()}")
    # Ids repeat, on another cluster or after some years, and the script would take that job's training for its own.
    if folder.exists() and not slurm_job.restarts():
        raise UserError(f"{folder} is left from an earlier run. Pass --checkpoint-dir, with it or with a new folder.")
    return folder


def command(arguments: list[str], tasks: int) -> list[str]:
    """Python's arguments."""
    options, script = split(arguments)
    return runner_command(options, _folder(options.get("--checkpoint-dir"), script), script, tasks)


def runner_command(options: dict[str, str], checkpoints: Path, script: list[str], tasks: int) -> list[str]:
    ours = ["--checkpoint-dir", str(checkpoints)]
    if "--checkpoint-every" in options:
        ours += ["--checkpoint-every", options["--checkpoint-every"]]
    if "--accept-losses" in options:
        ours.append("--accept-losses")
    if "--spread" in options or (tasks > 1 and "--every-rank" not in options):
        ours.append("--spread")
    return ["-m", "baselines_compat", *ours, *script]
