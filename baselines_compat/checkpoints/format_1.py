"""Checkpoints of format 1, which were one zip each and always of PPO, as today's state."""

from typing import Any

from baselines_compat.checkpoints.snapshot import Snapshot


def migrate(old: dict[str, Any], envs: range) -> Snapshot:
    """The snapshot for these envs."""
    shared = {
        "progress": {"steps": old["timesteps"]},
        "network": old["weights"],
        "algorithm": {"updates": old["updates"]},
        "optimizer": old["optimizer"],
        "return_statistics": old["returns"],
        "log": {"seconds": old["seconds"], "episodes": old["episodes"], "metrics": {}},
    }
    own = {
        index: {
            "env": env["state"],
            "observation": env["observation"],
            "discounted_return": env["return"],
            "starts": False,
        }
        for index, env in enumerate(old["envs"])
        if index in envs
    }
    return Snapshot(shared, own)
