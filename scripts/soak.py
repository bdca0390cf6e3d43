"""Kill one run again and again at random moments, and check that it ends as an undisturbed run does.

Run from the checkout's root: python -m scripts.soak [KILLS] [--script | --loop | --algo NAME and other launcher flags]
"""

import argparse
import contextlib
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from tests.helpers import ROOT, logs, rows, run, start, wait_until

QBERT = "run_atari --env QbertNoFrameskip-v0"
# The buffers are small enough to wrap around several times.
REPLAY = "--buffer-size 1000 --batch-size 8 --learning-starts 100 --train-freq 8"
CONTINUOUS = f"run_robotics --env FetchReach-v1 {REPLAY} --hidden-size 64"
COMMANDS = {
    "ppo": f"{QBERT} --n-steps 32 --noptepochs 1 --nminibatches 2",
    "a2c": QBERT,
    "trpo": f"{QBERT} --n-steps 32 --cg-iters 2 --vf-iters 1 --nminibatches 2",
    "dqn": f"{QBERT} {REPLAY} --size 42 --prioritized-replay --target-network-update-freq 200",
    "sac": CONTINUOUS,
    "td3": f"{CONTINUOUS} --ou-noise",
    "ddpg": f"{CONTINUOUS} --param-noise-std 0.1",
}
# Each script, its argument for each kill, its log folder, and the models that it saves there.
SCRIPTS = {
    "script": ("examples/ppo2_with_callback.py", 3 * 1024, "pendulum", ["model.zip", "best_model.zip"]),
    "loop": ("tests/legacy/resume/loops/actor_critic.py", 40, "logs", ["final.pt", "best.pt"]),
}


def count_rows(folder: Path) -> int:
    progress = folder / "progress.csv"
    return len(rows(progress)) if progress.exists() else 0


def soak(kills: int, begin: Callable[[], subprocess.Popen], folder: Path) -> None:
    """Start a job that logs to `folder` again and again, and kill one of its processes each time."""
    rng = random.Random(0)
    for kill in range(kills):
        goal = count_rows(folder) + 1
        job = begin()
        if rng.random() < 0.8:  # Otherwise it dies while it starts.
            wait_until(lambda job=job, goal=goal: job.poll() is not None or count_rows(folder) >= goal)
        time.sleep(rng.uniform(0.05, 0.6))
        if job.poll() is not None:
            sys.exit(f"The run ended before kill {kill + 1}:\n{job.stdout.read()}")
        top = psutil.Process(job.pid)
        with contextlib.suppress(psutil.NoSuchProcess):
            rng.choice([top, *top.children(recursive=True)]).kill()
        with contextlib.suppress(subprocess.TimeoutExpired):
            job.communicate(timeout=60)
        if job.returncode is None:
            sys.exit(f"The job outlived kill {kill + 1}.")
        print(f"kill {kill + 1} after {count_rows(folder)} rows", flush=True)


def compare(calm: Path, troubled: Path, *models: str) -> None:
    same_models = all((calm / name).read_bytes() == (troubled / name).read_bytes() for name in models)
    if not same_models or logs(calm) != logs(troubled):
        sys.exit("The two runs differ.")


def soak_launcher(kills: int, algo: str, more_flags: list[str], calm: Path, troubled: Path) -> None:
    launcher, *flags = f"{COMMANDS[algo]} --algo {algo} --num-envs 2 --report-every 64".split()
    command = ("-m", f"launchers.{launcher}", *flags, "--num-timesteps", kills * 256, *more_flags, "--log-dir")
    run(*command, calm, ranks=2)
    soak(kills, lambda: start(*command, troubled, "--checkpoint-every", 0, ranks=2), troubled)
    run(*command, troubled, ranks=2)
    compare(calm, troubled, "model.zip")


def soak_script(kills: int, kind: str, calm: Path, troubled: Path) -> None:
    """The undisturbed run takes no checkpoints at all."""
    path, work_per_kill, folder, models = SCRIPTS[kind]
    script = (ROOT / path, kills * work_per_kill)
    command = ("-m", "baselines_compat", "--checkpoint-dir", "state", "--checkpoint-every", 0, *script)
    calm.mkdir()
    troubled.mkdir()
    expected = run(*script, cwd=calm).splitlines()[-1]
    soak(kills, lambda: start(*command, cwd=troubled), troubled / folder)
    if (printed := run(*command, cwd=troubled).splitlines()[-1]) != expected:
        sys.exit(f"The script printed {printed!r}, and undisturbed {expected!r}.")
    compare(calm / folder, troubled / folder, *models)
    print(printed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", nargs="?", type=int, default=30)
    parser.add_argument("--algo", choices=COMMANDS, default="ppo")
    parser.add_argument("--script", action="store_const", const="script", help="kill an old script that calls learn")
    parser.add_argument("--loop", action="store_const", const="loop", dest="script", help="kill one with its own loop")
    args, others = parser.parse_known_args()
    if args.script and (others or args.algo != "ppo"):
        parser.error(f"--{args.script} takes no launcher flags")
    with tempfile.TemporaryDirectory() as top:
        folders = Path(top, "calm"), Path(top, "troubled")
        if args.script:
            soak_script(args.kills, args.script, *folders)
        else:
            soak_launcher(args.kills, args.algo, others, *folders)
    print(f"After {args.kills} kills, the logs and the model equal the undisturbed run's.")
