"""The `baselines-compat` command, which lists the tools and starts one."""

import os
import sys

from tabulate import tabulate

from baselines_compat import __version__

# Each tool's module, and what it is for.
TOOLS = {
    "run": ("baselines_compat", "Run an old script unchanged"),
    "install": ("launchers.install", "Install an old project's requirements"),
    "run_atari": ("launchers.run_atari", "Train on Atari games"),
    "run_gym": ("launchers.run_gym", "Train on any env id"),
    "run_mujoco": ("launchers.run_mujoco", "Train on MuJoCo"),
    "run_robotics": ("launchers.run_robotics", "Train on goal envs"),
    "sweep": ("launchers.sweep", "Start many runs, here or on SLURM"),
    "report": ("launchers.report", "Make a paper's table and figures from runs"),
    "evaluate": ("launchers.evaluate", "Score one model, and film it"),
    "export": ("launchers.export", "Write a model for stable-baselines3, ONNX or plain torch"),
    "plot": ("launchers.plot", "Draw learning curves"),
    "slurm": ("launchers.slurm", "Print a batch script, with --script NAME"),
    "doctor": ("launchers.doctor", "Check the installation, MPI and GPUs"),
}


def _listing() -> str:
    rows = [(name, purpose, f"python -m {module}") for name, (module, purpose) in TOOLS.items()]
    table = tabulate(rows, ["tool", "", "the same as"], "plain")
    return f"Usage: baselines-compat TOOL [ARGS]. Each tool takes --help.\n\n{table}"


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    if name in ("-h", "--help"):
        print(_listing())
    elif name == "--version":
        print(__version__)
    elif tool := TOOLS.get(name.replace("-", "_")):
        # The tool takes this process's place, so that it gets mpirun's signals and descriptors.
        os.execv(sys.executable, [sys.executable, "-m", tool[0], *arguments])
    else:
        advice = f"To run it as a script: baselines-compat run {name}" if os.path.exists(name) else _listing()
        print(f"baselines-compat: there is no tool {name!r}. {advice}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
