"""Stops as a training script does, but starts in a moment, as it loads no torch."""

import os
import signal
import sys
import time

from baselines_compat.parallel import world as worlds
from baselines_compat.training import requeue
from baselines_compat.training.signals import Signals

signals, world = Signals(), worlds.current()
say = print if world.rank == 0 else lambda *_: None
say(f"Running on {world.size} ranks with {sys.argv[1:]}, as task {os.environ.get(requeue.ARRAY_TASK)}")
while not (cause := signals.vote(world, urgent_only=False)):
    time.sleep(0.1)
time.sleep(1)  # Saving takes longer than Open MPI's mpirun would wait.
say(f"Saved after {cause.name}")
if cause == signal.SIGUSR1:
    say(world.rank or requeue.request("Submit it again."))
else:
    world.any(False)
    sys.exit(128 + cause)
