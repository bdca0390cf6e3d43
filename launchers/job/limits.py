"""Refusing a job that cannot fit, before the kernel kills it."""

import os

from baselines_compat.errors import UserError
from launchers.job.preset import Preset
from launchers.job.settings import Settings

# Lower bounds, so that no job that would fit is refused.
_WORKER_BYTES = 30 * 2**20


def check_memory(preset: Preset, settings: Settings, envs_on_node: int, workers_on_node: int) -> None:
    rollout = envs_on_node * settings.ppo.n_steps * preset.sample_bytes(settings.options)
    minibatch = rollout // settings.ppo.nminibatches * 8
    needed = rollout + minibatch + workers_on_node * _WORKER_BYTES
    present = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if needed > present:
        raise UserError(
            f"{envs_on_node:,} envs of {settings.ppo.n_steps:,} steps need over {needed / 2**30:,.0f} GiB on this "
            f"node, which has {present / 2**30:.0f}. Lower --num-envs, --n-steps or --workers, or use more nodes."
        )
