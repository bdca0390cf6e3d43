"""The epochs of `pretrain`."""

from typing import Any

import numpy as np

from baselines_compat.algorithms.cloning import Cloning, stand_in
from baselines_compat.legacy.common.expert_data import require_count
from baselines_compat.legacy.stable_baselines.threads import threads_for, using_threads
from baselines_compat.legacy.stable_baselines.training import Model
from baselines_compat.parallel.world import World
from baselines_compat.support.errors import UserError


def require_dataset(dataset: Any, *methods: str) -> None:
    """A script's own class will do, if it has what is used of an `ExpertDataset`."""
    if missing := [name for name in methods if not hasattr(dataset, name)]:
        raise UserError(
            f"An expert's data needs an ExpertDataset's {' and '.join(missing)}, which a {type(dataset).__name__} "
            "lacks. Pass ExpertDataset(expert_path) or ExpertDataset(traj_data=...)."
        )


def pretrain(
    model: Model, dataset: Any, n_epochs: int, learning_rate: float, adam_epsilon: float, val_interval: int | None
) -> None:
    """Each rank clones by itself. The ranks that share a model take the first one's weights as `learn` starts."""
    require_dataset(dataset, "get_next_batch", "train_loader")
    require_count(n_epochs, "n_epochs", least=0)
    val_interval = max(n_epochs // 10, 1) if val_interval is None else val_interval
    if callable(learning_rate) or not (learning_rate >= 0 and adam_epsilon > 0 and val_interval > 0):
        given = f"{learning_rate}, {adam_epsilon} and {val_interval}"
        raise UserError(f"learning_rate, adam_epsilon and val_interval must be positive numbers, not {given}.")
    with using_threads(threads_for(model.network, model.n_cpu_tf_sess)), stand_in(model.network) as network:
        cloning = Cloning(network, World(), adam_epsilon)
        for epoch in range(1, n_epochs + 1):
            batches = (dataset.get_next_batch("train") for _ in range(len(dataset.train_loader)))
            training_loss = np.mean([cloning.step(batch, learning_rate) for batch in batches])
            if model.verbose > 0 and epoch % val_interval == 0:
                batches = (dataset.get_next_batch("val") for _ in range(len(dataset.val_loader)))
                validation_loss = np.mean([cloning.validate(batch) for batch in batches])
                losses = f"Training loss: {training_loss:.6f}, Validation loss: {validation_loss:.6f}"
                print(f"Epoch {epoch} of {n_epochs}. {losses}")
