"""Choices of exchange on two real ranks, with gloo standing in for NCCL. What each came to goes into a file."""

import json
import os
import sys
import types
from pathlib import Path
from unittest import mock

import psutil
import torch

from baselines_compat.optimization import exchange, group, trial
from baselines_compat.optimization.optimizer import Adam
from baselines_compat.parallel.world import current
from baselines_compat.support.errors import UserError

world, found = current(), {}


def note(name, value):
    found[name] = world.allgather(value)


def on_pretended_gpus(program, makes=("A100", "A100")):
    """The exchange where each rank has a GPU, and the trial is this program."""
    path = Path(sys.argv[1], f"trial{world.rank}.py")
    path.write_text(program)
    gpu = types.SimpleNamespace(name=makes[world.rank], uuid=world.rank)
    with (
        mock.patch("torch.cuda.get_device_properties", return_value=gpu),
        mock.patch("torch.distributed.is_nccl_available", return_value=True),
        mock.patch.object(trial, "__file__", str(path)),
        mock.patch.object(group, "TRIAL_SECONDS", 1 if "exit" not in program else 60),
        mock.patch.dict(group._outcomes),
    ):
        return type(exchange.choose_exchange(world, 10, torch.device("cuda"))).__name__


def listeners():
    return {link.laddr for link in psutil.Process().net_connections("tcp") if link.status == "LISTEN"}


those_of_mpi = listeners()
note("fails", on_pretended_gpus(f"import sys, time; time.sleep(99 * {1 - world.rank}); sys.exit('invalid ordinal')"))
note("hangs", on_pretended_gpus("import time; time.sleep(99)", makes=("A100", "V100")))
note("trial", group.join(world, "gloo", torch.device("cpu"), try_first=True))

note("listens on", sorted({address.ip for address in listeners() - those_of_mpi}))

if world.rank == 0:
    os.environ["BASELINES_COMPAT_REDUCE"] = "gloo"
exchange.STEPS_PER_CHECK = 3
weights = torch.nn.Parameter(torch.zeros(4))
adam = Adam([weights], world)
note("asked", type(adam.exchange).__name__)
for step in range(6):
    if step:
        weights.data += 1e-3 * world.rank
    adam.minimize(weights.sum(), 0.1)
    note(f"step {step}", weights.tolist())

with mock.patch.dict(group._outcomes, clear=True):
    note("taken", type(Adam([weights], world).exchange).__name__)

os.environ["BASELINES_COMPAT_REDUCE"] = "nccl"
try:
    Adam([weights], world)
except UserError as error:
    note("refused", str(error))
with mock.patch("torch.distributed.get_backend", return_value="nccl"):
    note("beside a GPU", type(Adam([weights], world).exchange).__name__)
if world.rank == 0:
    Path(sys.argv[1], "found.json").write_text(json.dumps(found))
