"""Check how jobs start here. Run it as you would a launcher: alone, or under `mpirun` or `srun`."""

import argparse
import os
import socket
import statistics
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from baselines_compat import _finder
from baselines_compat.atari import roms
from baselines_compat.envs import atari_ids
from baselines_compat.parallel import cores, launch, library
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError
from launchers.cli import command
from launchers.install import environment
from launchers.slurm.tasks import listed_gpus

GRADIENT_FLOATS = 1_686_693  # The Nature CNN's, for Breakout.
SLOW_SECONDS = 0.1


@dataclass
class Rank:
    host: str
    cores: float
    pinned_to: int
    spare_cores: float
    gpu: str
    is_offered_gpus: bool


def _describe(world: World) -> Rank:
    import torch

    from baselines_compat.networks.device import choose_device

    device = choose_device("auto", world.local_rank)
    gpu = f"{device} ({torch.cuda.get_device_name(device)})" if device.type == "cuda" else "none"
    allowed = min(len(cores.affinity(os.getppid())), float(os.environ.get("SLURM_CPUS_ON_NODE", "inf")))
    spare = allowed / world.local_size - world.core_share
    # A CPU build of torch counts no GPUs, and outside SLURM the variable is seldom set.
    offered = torch.cuda.device_count() > 0 or bool(listed_gpus())
    return Rank(socket.gethostname(), world.core_share, len(cores.affinity()), spare, gpu, offered)


def _all_reduce_seconds(world: World) -> float:
    shards, times = np.zeros((world.size, -(-GRADIENT_FLOATS // world.size)), np.float32), []
    for _ in range(7):
        world.any(False)
        start = time.perf_counter()
        shards[world.rank] = world.sum_shards(shards)
        world.share_shards(shards)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def _advice(ranks: list[Rank], seconds: float) -> list[str]:
    problems = []
    if any(rank.cores < 0.99 for rank in ranks):
        problems.append("Ranks outnumber cores. That works, but one rank per core is faster: start fewer ranks.")
    if launch.detect().launcher == "Open MPI's mpirun" and any(rank.spare_cores >= 1 for rank in ranks):
        problems.append("mpirun pins the ranks, and leaves cores idle. Add --bind-to none, or start more ranks.")
    if any(rank.gpu == "none" and rank.is_offered_gpus for rank in ranks):
        problems.append("The job has GPUs that torch cannot use. Install a CUDA build of torch that fits the driver.")
    elif len({rank.gpu == "none" for rank in ranks}) > 1:
        problems.append("Only some ranks have a GPU, and wait for the rest. Ask for GPUs on every node.")
    if seconds > SLOW_SECONDS:
        problems.append("The all-reduce is slow. Use the site's MPI, which knows its network, or fewer nodes.")
    return problems


def _old_names() -> str:
    finder = _finder.install()
    real = {root: finder.installed(root) for root in _finder.ROOTS if finder.mode() != "force"}
    ours = {root: "served by baselines-compat" if finder.serves(root) else "not served" for root in _finder.ROOTS}
    sources = [f"{root} {f'from {spec.origin}' if (spec := real.get(root)) else ours[root]}" for root in ours]
    return f"Old import names (BASELINES_COMPAT={finder.mode()}): {', '.join(sources)}"


def _atari_games() -> str:
    games = {atari_ids.title(game): roms.difference(game, roms.for_old_id(game)) for game in roms.OLD_DUMPS}
    exact, others = ([game for game, why in games.items() if bool(why) is differs] for differs in (False, True))
    source = roms.folder() or f"ale-py, since {roms.VARIABLE} is not set"
    return (
        f"Atari ROMs: from {source}\n"
        f"Games with the old stack's frames ({len(exact)}): {', '.join(exact)}\n"
        f"Games with other frames ({len(others)}): {', '.join(others)}"
    )


def make_parser() -> argparse.ArgumentParser:
    return argparse.ArgumentParser("python -m launchers.doctor", description=__doc__)


def main(world: World) -> None:
    command.parse(make_parser(), None, world)
    ranks, seconds = world.allgather(_describe(world)), _all_reduce_seconds(world)
    if world.rank:
        return
    for number, rank in enumerate(ranks):
        print(f"rank {number}: host {rank.host}, cores {rank.cores:.3g} (may run on {rank.pinned_to}), GPU {rank.gpu}")
    problems = _advice(ranks, seconds) + environment.problems()
    print(_old_names())
    try:
        print(_atari_games())
    except UserError as error:
        problems.append(str(error))
    if not any(Path(folder, "baselines_compat.pth").exists() for folder in sys.path):
        problems.append("Plain `python` will not find the old names. Install the package with pip.")
    try:
        print(f"MPI library: {library.name()}")
        if world.size > 1:
            print(f"Launcher: {launch.detect().launcher}, which matches the library")
            print(f"All-reduce of a {GRADIENT_FLOATS * 4 / 1e6:.1f} MB gradient: {seconds * 1000:.1f} ms")
        else:
            print(f"One rank, so no all-reduce. For more, use {library.mpirun()} or srun --mpi={library.srun_plugin()}")
    except UserError as error:
        problems.append(f"Only one rank can run. {error}")
    print(*(f"Problem: {problem}" for problem in problems) if problems else ["No problems found."], sep="\n")


if __name__ == "__main__":
    command.run("doctor", main)
