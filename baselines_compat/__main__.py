"""Run an old script, with more put back than plain `python` gets.

    python -m baselines_compat SCRIPT.py [ARGS]
    python -m baselines_compat -m PACKAGE.MODULE [ARGS]

The old names win over an installed gym, numpy has its removed aliases, and harmless uses of TensorFlow pass.
"""

import os
import runpy
import sys

from baselines_compat.legacy.runner import activate


def main(arguments: list[str]) -> None:
    if arguments in ([], ["-m"]) or (arguments[0].startswith("-") and arguments[0] != "-m"):
        print(__doc__)
        sys.exit(0 if arguments in (["-h"], ["--help"]) else 2)
    activate()
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    elif os.path.exists(arguments[0]):
        sys.argv = arguments
        sys.path[0] = os.path.dirname(os.path.realpath(arguments[0]))
        runpy.run_path(arguments[0], run_name="__main__")
    else:
        sys.exit(f"baselines_compat: there is no script {arguments[0]!r}.")


if __name__ == "__main__":
    main(sys.argv[1:])
