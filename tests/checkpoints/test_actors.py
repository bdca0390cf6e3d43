"""Threads and processes that work for the script are found, and its libraries' helpers are not."""

import subprocess
import sys

SCRIPT = """
import concurrent.futures, multiprocessing, subprocess, threading, time
import imageio, numpy, tqdm
from baselines_compat.checkpoints.objects.actors import actors
from baselines_compat.envs import make
from baselines_compat.vec import SubprocVecEnv

def act(): done.wait()

if __name__ == "__main__":
    done = multiprocessing.Event()
    pool, executor = multiprocessing.Pool(1), concurrent.futures.ProcessPoolExecutor(1)
    executor.submit(abs, 1).result(), pool.apply(abs, [1])
    env, bar = SubprocVecEnv([lambda: make("CartPole-v1")]), tqdm.tqdm(total=1)
    tracked = multiprocessing.get_context("spawn").Lock()
    video = imageio.get_writer("a.mp4")
    video.append_data(numpy.zeros((16, 16, 3), "u1"))
    subprocess.run(["true"])
    while pool._cache or executor._pending_work_items: time.sleep(0.01)
    print(actors())
    video.close()
    multiprocessing.Process(target=act, name="actor", daemon=True).start()
    threading.Thread(target=act, daemon=True).start()
    pool.apply_async(time.sleep, [99])
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE):
        print(sorted(actor.replace("ForkServer", "Fork") for actor in actors()))
"""


def test_only_those_that_work_for_the_script_are_named(tmp_path):
    (tmp_path / "train.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "train.py"], cwd=tmp_path, capture_output=True, text=True, timeout=60)
    named = ["a process that runs cat", "a thread that runs act() of train.py"]
    named += ["the process ForkPoolWorker-1", "the process actor"]
    assert done.stdout.splitlines() == ["[]", str(named)], done.stderr
