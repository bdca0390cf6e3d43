"""stable-baselines' `ExpertDataset` and `DataLoader`."""

import math
import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from baselines_compat.experience import demonstrations
from baselines_compat.experience.demonstrations import Batch
from baselines_compat.logs import logger
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

_STORED = ("observations", "actions", "returns", "num_traj", "batch_size", "train_fraction", "randomize")


def require_count(value: Any, name: str, least: int = 1) -> None:
    if not isinstance(value, int | np.integer) or value < least:
        raise UserError(f"{name} must be an int of {least} or more, not {value!r}.")


class DataLoader:
    """Minibatches of the steps at `indices`, an epoch at a time. `n_workers` threads read any images.

    A batch is made when it is asked for, so the arguments about a process and its queue change nothing.
    """

    _STATE_KEYS = """
        original_indices observations actions batch_size n_workers infinite_loop shuffle load_images n_minibatches
        _seed _epoch _served _order
    """

    def __init__(
        self,
        indices: ArrayLike,
        observations: np.ndarray,
        actions: np.ndarray,
        batch_size: int,
        n_workers: int = 1,
        infinite_loop: bool = True,
        max_queue_len: int = 1,
        shuffle: bool = False,
        start_process: bool = True,
        backend: str = "threading",
        sequential: bool = False,
        partial_minibatch: bool = True,
    ) -> None:
        require_count(batch_size, "batch_size")
        self.original_indices = np.array(indices)
        self.observations = np.asarray(observations)
        self.actions = np.asarray(actions)
        self.batch_size = batch_size
        self.n_workers = n_workers
        self.infinite_loop = infinite_loop
        self.shuffle = shuffle
        self.load_images = demonstrations.are_paths(self.observations)
        self.n_minibatches = (math.ceil if partial_minibatch else math.floor)(len(self.original_indices) / batch_size)
        self._seed = int(np.random.randint(2**31)) if shuffle else 0
        self._epoch = 0
        self._served = 0  # The minibatches of this epoch so far.
        self._order: tuple[object, np.ndarray] = (None, self.original_indices)

    load_image = staticmethod(demonstrations.read_image)

    @property
    def indices(self) -> np.ndarray:
        """The order of this epoch."""
        key = (self._seed, self._epoch)
        if self.shuffle and self._order[0] != key:
            self._order = (key, np.random.default_rng(key).permutation(self.original_indices))
        return self._order[1]

    def start_process(self) -> None:
        """There is none to start."""

    def __len__(self) -> int:
        return self.n_minibatches

    def __iter__(self) -> "DataLoader":
        if self._served and self.infinite_loop:
            self._epoch += 1
            self._served = 0
        return self

    def __next__(self) -> Batch:
        if self._served >= self.n_minibatches:
            iter(self)
            raise StopIteration
        chosen = self.indices[self._served * self.batch_size :][: self.batch_size]
        self._served += 1
        observations = self.observations[chosen]
        return self._images(observations) if self.load_images else observations, self.actions[chosen]

    sequential_next = __next__

    def _images(self, paths: np.ndarray) -> np.ndarray:
        if self.n_workers == 1:
            return demonstrations.stacked(paths, map(self.load_image, paths))
        with ThreadPoolExecutor(self.n_workers if self.n_workers > 0 else None) as pool:
            return demonstrations.stacked(paths, pool.map(self.load_image, paths))


def _steps_kept(episode_starts: np.ndarray, traj_limitation: int) -> int:
    """The old library went on through the next episode, up to its last two steps."""
    bounds = [*np.flatnonzero(episode_starts), len(episode_starts)]
    if not 0 < traj_limitation < len(bounds) - 1:
        return len(episode_starts)
    steps = int(bounds[traj_limitation + 1]) - 2
    say_once(
        f"traj_limitation={traj_limitation} keeps {steps} steps, as it always did: those of one more episode, less "
        f"two. For just {traj_limitation}, pass the first {bounds[traj_limitation]} steps as traj_data."
    )
    return steps


class ExpertDataset:
    """An expert's steps, split at random into a part to train on and a part to validate with."""

    def __init__(
        self,
        expert_path: str | os.PathLike | None = None,
        traj_data: Mapping[str, Any] | None = None,
        train_fraction: float = 0.7,
        batch_size: int = 64,
        traj_limitation: int = -1,
        randomize: bool = True,
        verbose: int = 1,
        sequential_preprocessing: bool = False,
    ) -> None:
        if expert_path is not None and traj_data is None:
            data = demonstrations.read(expert_path)
        elif expert_path is None and traj_data is not None:
            data = demonstrations.checked(traj_data, "traj_data")
        else:
            raise UserError("ExpertDataset takes exactly one of expert_path and traj_data.")
        steps = _steps_kept(data["episode_starts"], traj_limitation)
        self.observations, self.actions = (_flat_rows(data[key][:steps]) for key in ("obs", "actions"))
        self.returns = data["episode_returns"][:steps]
        self.num_traj = min(traj_limitation, int(np.sum(data["episode_starts"])))
        self.train_fraction = train_fraction
        self.batch_size = batch_size
        self.randomize = randomize
        self.verbose = verbose
        self.sequential_preprocessing = sequential_preprocessing
        self._split()
        if verbose >= 1:
            self.log_info()

    def _split(self) -> None:
        self.num_transition = len(self.observations)
        self.avg_ret = np.mean(self.returns)
        self.std_ret = np.std(self.returns)
        train, val = np.split(
            np.random.permutation(self.num_transition), [int(self.train_fraction * len(self.actions))]
        )
        if self.train_fraction < 0 or not len(train) or not len(val):
            raise UserError(
                f"train_fraction={self.train_fraction} leaves none of {self.num_transition} steps to train on, or none "
                "to validate with. Choose a share between 0 and 1."
            )
        self.train_loader = self._loader(train, self.batch_size)
        self.val_loader = self._loader(val, self.batch_size)
        self.dataloader: DataLoader | None = None

    def _loader(self, indices: np.ndarray, batch_size: int) -> DataLoader:
        return DataLoader(indices, self.observations, self.actions, batch_size, shuffle=self.randomize)

    def init_dataloader(self, batch_size: int) -> None:
        """Make the loader of all steps, which GAIL uses."""
        self.dataloader = self._loader(np.random.permutation(len(self.observations)), batch_size)

    def get_next_batch(self, split: str | None = None) -> Batch:
        """From "train", from "val", or for None from all steps. One epoch follows another."""
        loaders = {None: self.dataloader, "train": self.train_loader, "val": self.val_loader}
        if (loader := loaders.get(split)) is None:
            raise UserError(f"split is 'train', 'val', or after init_dataloader() None. It cannot be {split!r} here.")
        return next(loader, None) or next(iter(loader))

    def log_info(self) -> None:
        """Log the number of episodes and steps, and the returns' mean and standard deviation."""
        logger.log(f"Total trajectories: {self.num_traj}")
        logger.log(f"Total transitions: {self.num_transition}")
        logger.log(f"Average returns: {self.avg_ret}")
        logger.log(f"Std for returns: {self.std_ret}")

    def plot(self) -> None:
        """Show a histogram of the episodes' returns."""
        from matplotlib import pyplot  # It is slow to import.

        pyplot.hist(self.returns)
        pyplot.show()

    def stored(self) -> dict[str, Any]:
        """What a model file keeps."""
        return {name: getattr(self, name) for name in _STORED}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "ExpertDataset":
        """From what `stored` gave, or from the attributes in the old library's files, which lack two settings."""
        dataset = cls.__new__(cls)
        vars(dataset).update(train_fraction=0.7, batch_size=64, verbose=0, sequential_preprocessing=False)
        vars(dataset).update({name: stored[name] for name in _STORED if name in stored})
        dataset._split()
        return dataset


def _flat_rows(array: np.ndarray) -> np.ndarray:
    return array.reshape(len(array), -1) if array.ndim > 2 else array
