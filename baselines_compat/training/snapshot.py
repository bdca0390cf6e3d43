"""A trainer's state between two iterations, as plain data."""

from typing import Any

import numpy as np

from baselines_compat.algorithms.state import StateByName, capture, restore
from baselines_compat.checkpoints.store import Snapshot
from baselines_compat.training.trainer import Trainer


def _shared_parts(trainer: Trainer) -> StateByName:
    owners = [trainer.algorithm, *trainer.hooks]
    return {"progress": trainer.progress} | {name: part for own in owners for name, part in own.shared_state().items()}


def _env_parts(trainer: Trainer, env: int) -> StateByName:
    owners = [trainer.algorithm, *trainer.hooks]
    return {name: part for owner in owners for name, part in owner.env_state(env).items()}


def capture_parts(trainer: Trainer) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """What the algorithm and the hooks share, and what they hold for each env. All ranks call this together."""
    shared = {name: capture(part) for name, part in _shared_parts(trainer).items()}
    envs = [_env_parts(trainer, env) for env in range(len(trainer.algorithm.streams.envs))]
    return shared, [{name: capture(part) for name, part in parts.items()} for parts in envs]


def restore_parts(trainer: Trainer, shared: dict[str, Any], envs: list[dict[str, Any]]) -> None:
    """`envs` may end early, and this rank's further envs then stay as they are."""
    for name, part in _shared_parts(trainer).items():
        restore(part, shared[name])
    for env, saved in enumerate(envs):
        for name, part in _env_parts(trainer, env).items():
            restore(part, saved[name])


def take_snapshot(trainer: Trainer) -> Snapshot:
    """All ranks call this together. Each env must be wrapped in `Resumable`."""
    collector = trainer.collector
    shared, parts = capture_parts(trainer)
    env_states = collector.env.env_method("state_dict")
    envs = {}
    for env, index in enumerate(trainer.algorithm.streams.envs):
        envs[index] = parts[env] | {
            "env": env_states[env],
            "observation": np.array(collector.observations[env]),
            "starts": bool(collector.starts[env]),
        }
    return Snapshot(shared, envs)


def restore_snapshot(trainer: Trainer, snapshot: Snapshot) -> list[int]:
    """Returns the envs whose episodes could not be continued. Envs that the snapshot lacks stay as they are."""
    collector = trainer.collector
    restore_parts(trainer, snapshot.shared, list(snapshot.envs.values()))
    lost = []
    for env, (index, saved) in enumerate(snapshot.envs.items()):
        if collector.env.env_method("load_state_dict", saved["env"], indices=env)[0]:
            collector.observations[env] = saved["observation"]
            collector.starts[env] = saved["starts"]
        else:
            (collector.observations[env],) = collector.env.env_method("reset", indices=env)
            lost.append(index)
    return lost
