"""Time this project beside its peers, in rounds that take turns, and print the ratios. Use a quiet machine."""

import argparse
import importlib
import pkgutil
import platform
import re
import shutil
import subprocess
from pathlib import Path

from benchmarks import measure, tables

NAMES = [module.name for module in pkgutil.iter_modules(tables.__path__)]
WITH_MUSTS = [name for name in ("nodes", "small", "mujoco", "games", "breakout", "help") if name in NAMES]


def hardware() -> str:
    info = Path("/proc/cpuinfo").read_text()
    cpu = found[1] if (found := re.search(r"model name\s*: (.*)", info)) else platform.machine()
    vectors = "".join([f" with {name.upper()}" for name in ("avx512", "avx2") if name in info][:1])
    query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
    gpus = subprocess.run(query, capture_output=True, text=True).stdout.splitlines() if shutil.which(query[0]) else []
    return ", ".join([cpu + vectors, f"{measure.CORES} cores", *gpus])


def main() -> None:
    modules = {name: importlib.import_module(f"{tables.__name__}.{name}") for name in NAMES}
    listing = "\n".join(f"  {name:14}{module.__doc__.splitlines()[0]}" for name, module in modules.items())
    parser = argparse.ArgumentParser(
        "benchmarks/run",
        description=__doc__,
        epilog=f"tables:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("tables", nargs="*", default=WITH_MUSTS, help=f"by default: {' '.join(WITH_MUSTS)}")
    parser.add_argument("--rows", default="", metavar="PATTERN", help="only the rows whose names have this")
    parser.add_argument("--rounds", type=int, help="in place of each table's own number")
    parser.add_argument("--peers", default=measure.ROOT / ".venv-peers/bin/python", help="the Python with the peers")
    parser.add_argument("--old", help="the Python with the old stack, for the rows that have it as their peer")
    args = parser.parse_args()
    if unknown := set(args.tables) - set(NAMES):
        parser.error(f"there is no table {unknown.pop()}. The tables are: {' '.join(NAMES)}")
    measure.PYTHONS.update(peers=args.peers, old=args.old)
    print(f"{hardware()}. Medians and ranges of rounds that take turns.")
    for name in args.tables:
        for table in modules[name].tables():
            table.print(args.rows, args.rounds)


if __name__ == "__main__":
    main()
