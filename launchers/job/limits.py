"""Refusing a job that cannot fit, before the kernel kills it or the disk fills up."""

import math
import shutil
from dataclasses import dataclass
from pathlib import Path

from baselines_compat.algorithms.config.off_policy import OffPolicyConfig
from baselines_compat.algorithms.config.on_policy import ACERConfig, OnPolicyConfig
from baselines_compat.checkpoints.replay_chunks import UNSAVED_BYTES
from baselines_compat.checkpoints.run_folder import RunFolder
from baselines_compat.envs.spaces import Space
from baselines_compat.experience.ring import Ring
from baselines_compat.experience.segment import observation_dtype
from baselines_compat.experience.trajectories import TrajectoryRing
from baselines_compat.parallel import memory
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError
from launchers.job.settings import Settings

# These are lower bounds, so that no job that would fit is refused.
_RANK_BYTES = 150 * 2**20
_WORKER_BYTES = 30 * 2**20
# Advice leaves room for what those bounds miss, and for a chunk on its way to the disk.
_HEADROOM_BYTES = 400 * 2**20


@dataclass
class Needs:
    """Sizes over all ranks. Without replay, only the first size is above 0."""

    batch_bytes: int
    transition_bytes: int = 0
    transitions_per_step: int = 0
    transitions: int = 0  # The most that the buffer will hold in this run.
    step_seconds: float | None = None  # The time of one env's step, if the envs are built in.

    @property
    def replay_bytes(self) -> int:
        return self.transitions * self.transition_bytes

    @property
    def steps_between_checkpoints(self) -> float:
        if self.replay_bytes <= UNSAVED_BYTES:
            return math.inf
        return UNSAVED_BYTES / (self.transition_bytes * self.transitions_per_step)


def needs_of(settings: Settings, observation_space: Space, action_space: Space) -> Needs:
    config = settings.config
    values = math.prod(observation_space.shape)
    observation_bytes = values * observation_dtype(observation_space).itemsize
    stack = settings.preset.stack(settings.options)
    if not isinstance(config, OffPolicyConfig):
        steps = config.n_steps if isinstance(config, OnPolicyConfig) else 1
        rollout = settings.num_envs * steps * max(observation_bytes, 64)
        # A minibatch becomes floats, and the network's activations take as much again.
        batch_bytes = rollout + rollout // getattr(config, "nminibatches", 1) * 8
        if not isinstance(config, ACERConfig):
            return Needs(batch_bytes)
        transitions = min(config.capacity(settings.num_envs) * settings.num_envs, settings.last_step)
        return Needs(batch_bytes, TrajectoryRing(1, observation_space, action_space).row_bytes(stack), 1, transitions)
    transition_bytes = Ring(1, observation_space, action_space).row_bytes(stack)
    if getattr(config, "prioritized_replay", False):
        transition_bytes += 4 * 8  # Each of the two trees has two doubles or more for a transition.
    per_step = 1 + config.n_sampled_goal if config.her else 1
    transitions = min(config.buffer_size, settings.last_step * per_step)
    return Needs(config.batch_size * values * 8, transition_bytes, per_step, transitions)


def comfortable_bytes(needs: Needs) -> int:
    """The memory in which a run of one rank and one worker is sure to fit."""
    return 2 * (needs.batch_bytes + _RANK_BYTES + _WORKER_BYTES) + _HEADROOM_BYTES + needs.replay_bytes


def _largest_that_fits(room: float, needs: Needs) -> str:
    """Advice, with the size rounded down to two digits."""
    size = int(room // needs.transition_bytes)
    if size < 1:
        return "No buffer would fit."
    return f"--buffer-size {size - size % 10 ** max(len(str(size)) - 2, 0)} would fit."


def _refusal(settings: Settings, needs: Needs, needed: float) -> str:
    size = getattr(settings.config, "buffer_size", 0)
    filled = f", of which the run would fill {needs.transitions:,}," if needs.transitions < size else ""
    return f"--buffer-size {size}{filled} needs {needed / 1e9:,.2f} GB"


def check_memory(settings: Settings, needs: Needs, workers: int, world: World) -> None:
    """Each rank checks its own node."""
    limit, share = memory.limit(), world.local_size / world.size
    fixed = share * needs.batch_bytes + world.local_size * (_RANK_BYTES + workers * _WORKER_BYTES)
    if fixed > limit:
        size = "--batch-size" if isinstance(settings.config, OffPolicyConfig) else "--n-steps"
        raise UserError(
            f"The job needs over {fixed / 2**30:,.1f} GiB on this node, where it may use {limit / 2**30:.1f}. "
            f"Lower --num-envs, {size} or --workers, or ask for more memory or nodes."
        )
    if fixed + share * needs.replay_bytes > limit:
        advice = _largest_that_fits(0.9 * (limit - 2 * fixed - _HEADROOM_BYTES) / share, needs)
        raise UserError(
            f"{_refusal(settings, needs, share * needs.replay_bytes)} of memory on this node, where the whole job "
            f"may use {limit / 1e9:,.2f} GB. {advice} Or ask for more memory (sbatch --mem) or nodes."
        )


def check_disk(settings: Settings, needs: Needs, path: Path) -> None:
    """Beside the buffer, the disk holds what only the two checkpoints before the newest still need."""
    if not needs.replay_bytes:
        return
    existing = next(folder for folder in (path.absolute(), *path.absolute().parents) if folder.exists())
    held = sum(file.stat().st_size for file in RunFolder(path).checkpoints.glob("replay/*"))
    free = shutil.disk_usage(existing).free + held
    ever_written = settings.last_step * needs.transitions_per_step * needs.transition_bytes
    needed = min(needs.replay_bytes + 2 * min(needs.replay_bytes, UNSAVED_BYTES), ever_written)
    if needed > free:
        advice = _largest_that_fits(0.9 * max(free / 3, free - 2 * UNSAVED_BYTES), needs)
        raise UserError(
            f"{_refusal(settings, needs, needed)} of disk for its checkpoints, and {existing} has "
            f"{free / 1e9:,.2f} GB free. {advice} Or choose another --log-dir."
        )
