"""Train the agents of docs/published.md, and print its table.

python -m reproduce --zoo rl-baselines-zoo --log-dir published
"""

import argparse
import json
import shlex
import subprocess
import sys
from pathlib import Path

from launchers.sweep import status
from launchers.sweep.run import runs_in
from reproduce import table
from reproduce.cells import CELLS, LONG, SHORT, Cell

HERE = Path(__file__).parent
GROUPS = {"short": SHORT, "long": LONG}


def parse() -> tuple[list[Cell], argparse.Namespace]:
    names = f"The cells are {', '.join(CELLS)}."
    parser = argparse.ArgumentParser("python -m reproduce", description=__doc__.partition("\n")[0], epilog=names)
    add = parser.add_argument
    add("cells", nargs="*", default=["short"], metavar="CELL", help="cells, or short or long (default: short)")
    add("--zoo", type=Path, metavar="FOLDER", help="a clone of rl-baselines-zoo, whose settings most cells take")
    add("--log-dir", type=Path, required=True, metavar="FOLDER", help="each cell gets a folder inside this one")
    add("--sbatch", nargs="?", const="", metavar="'FLAGS'", help="submit the runs to SLURM, with these flags")
    args = parser.parse_args()
    if unknown := [name for name in args.cells if name not in CELLS | GROUPS]:
        parser.error(f"there is no cell {unknown[0]}. {names}")
    asked = [cell for name in args.cells for cell in GROUPS.get(name) or [CELLS[name]]]
    cells = list(dict.fromkeys(part for cell in asked for part in (cell.expert, cell) if part))
    if any("{zoo}" in cell.training for cell in cells) and not (args.zoo and (args.zoo / "hyperparams").is_dir()):
        parser.error("--zoo must name a clone of https://github.com/araffin/rl-baselines-zoo")
    return cells, args


def succeeds(*arguments: object) -> bool:
    """Run Python. What it prints goes to standard error, so that standard output has the table alone."""
    with subprocess.Popen([sys.executable, *map(str, arguments)], stdout=sys.stderr) as child:
        try:
            return child.wait() == 0
        except KeyboardInterrupt:
            sys.exit(child.wait() or 130)  # The runs have had the signal too, and are saving.


def is_finished(cell: Cell, log_dir: Path) -> bool:
    folder = log_dir / cell.name
    runs = runs_in(folder)
    return len(runs) >= cell.seeds and all(found.state == "finished" for found in status.standings(runs, folder))


def train(cell: Cell, args: argparse.Namespace) -> bool:
    """Start or submit what is still missing. Returns whether that went well."""
    expert = args.log_dir / f"{cell.name}.npz"
    if cell.expert and not expert.exists():
        if not is_finished(cell.expert, args.log_dir):
            return True  # Its expert is still in SLURM's queue.
        if not succeeds(HERE / "record_expert.py", args.log_dir / cell.expert.name / "seed=0/model.zip", expert):
            return False
    training = [word.format(zoo=args.zoo, here=HERE, expert=expert) for word in shlex.split(cell.training)]
    seeds = ",".join(map(str, range(cell.seeds)))
    sbatch = [] if args.sbatch is None else [f"--sbatch={args.sbatch}"]
    folder = args.log_dir / cell.name
    return succeeds("-m", "launchers.sweep", *training, "--over", f"seed={seeds}", "--log-dir", folder, *sbatch)


def report(cell: Cell, log_dir: Path) -> dict | None:
    file = log_dir / f"{cell.name}.json"
    flags = [*shlex.split(cell.scoring), "--published", "--json", file]
    return json.loads(file.read_text()) if succeeds("-m", "launchers.report", log_dir / cell.name, *flags) else None


def main() -> None:
    cells, args = parse()
    rows, waiting, failed = [], [], []
    for cell in cells:
        went_well = train(cell, args)
        if went_well and not is_finished(cell, args.log_dir):
            waiting.append(cell.name)
        elif went_well and (found := report(cell, args.log_dir)):
            rows.append(table.row(cell, found))
        else:
            failed.append(cell.name)
    print(table.HEADER, *rows, sep="\n")
    if waiting:
        print(f"Not finished yet: {', '.join(waiting)}. Give the same command again later.", file=sys.stderr)
    if failed:
        sys.exit(f"These failed, for the causes given above: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
