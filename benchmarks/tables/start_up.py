"""The wait from starting Python to a script's first answer, or to a launcher's first step."""

import subprocess
import sys
import tempfile
import time
from functools import partial

from benchmarks.measure import PYTHONS, ROOT
from benchmarks.table import Row, Table

PPO2 = "from stable_baselines import PPO2"
MODEL = "tests/legacy/models/PPO2_CartPole-v1_mlp.zip"
SCRIPTS = {
    "import gym": "import gym",
    "CartPole's make and reset": "import gym; gym.make('CartPole-v1').reset()",
    "Breakout's make and reset": "import gym; gym.make('BreakoutNoFrameskip-v4').reset()",
    "import stable_baselines": "import stable_baselines",
    "PPO2's load and predict": f"{PPO2}; PPO2.load('{MODEL}').predict([0, 0, 0, 0])",
    "PPO2's first update": f"{PPO2}; PPO2('MlpPolicy', 'CartPole-v1').learn(128)",
}
LAUNCHERS = [("run_gym", 1), ("run_atari", 1), ("run_atari", 8)]


def until(sign: str, *command: object) -> float:
    """The seconds until a command prints a line with `sign` in it. It is stopped then."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    start, said = time.perf_counter(), ""
    with subprocess.Popen([*map(str, command)], cwd=ROOT, text=True, **streams) as job:
        for line in job.stdout:
            said += line
            if sign in line:
                waited = time.perf_counter() - start
                job.terminate()
                job.communicate()
                return waited
    sys.exit(f"{said}\nThis never printed {sign!r}: {command}")


def script(python: str, code: str) -> float:
    return until("It is done", python, "-c", f"{code}; print('It is done', flush=True)")


def launcher(name: str, ranks: int) -> float:
    """It names its ranks once its envs and its network are ready."""
    mpirun = ["mpirun", "-n", ranks] if ranks > 1 else []
    with tempfile.TemporaryDirectory() as folder:
        return until(f"ranks {ranks},", *mpirun, sys.executable, "-m", f"launchers.{name}", "--log-dir", folder)


def tables():
    old = PYTHONS["old"]
    rows = [
        Row(name, partial(script, sys.executable, code), old and partial(script, old, code))
        for name, code in SCRIPTS.items()
    ]
    rows += [Row(f"{name}'s first step, ranks {ranks}", partial(launcher, name, ranks)) for name, ranks in LAUNCHERS]
    yield Table("Start-up", "The old stack", rows, "seconds")
