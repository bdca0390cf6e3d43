"""The expert data of baselines' GAIL, which is stored by episode."""

import os

import numpy as np

from baselines_compat.experience import demonstrations
from baselines_compat.experience.demonstrations import Batch
from baselines_compat.logs import logger
from baselines_compat.support.errors import UserError

_KEYS = ("obs", "acs", "ep_rets")


class Dset:
    """Deals batches in turn. It starts over where a batch would reach the last row."""

    def __init__(self, inputs: np.ndarray, labels: np.ndarray, randomize: bool) -> None:
        if len(inputs) != len(labels):
            raise UserError(f"There are {len(inputs)} inputs, but {len(labels)} labels.")
        self.inputs = inputs
        self.labels = labels
        self.randomize = randomize
        self.num_pairs = len(inputs)
        self.init_pointer()

    def init_pointer(self) -> None:
        self.pointer = 0
        if self.randomize:
            order = np.random.permutation(self.num_pairs)
            self.inputs, self.labels = self.inputs[order], self.labels[order]

    def get_next_batch(self, batch_size: int) -> Batch:
        """A negative size gives all rows."""
        if batch_size < 0:
            return self.inputs, self.labels
        if self.pointer + batch_size >= self.num_pairs:
            self.init_pointer()
        rows = slice(self.pointer, self.pointer + batch_size)
        self.pointer = rows.stop
        return self.inputs[rows], self.labels[rows]


def _steps(episodes: np.ndarray, key: str, path: object) -> list[np.ndarray]:
    """For each episode, a flat row for each step. Episodes may differ in length."""
    if episodes.ndim < 2 and episodes.dtype != object:
        raise UserError(f"'{key}' in {path} must hold episodes of steps, not an array of shape {episodes.shape}.")
    rows = [demonstrations.numbers(episode, key, path).reshape(len(episode), -1) for episode in episodes]
    if len({episode.shape[1] for episode in rows}) != 1:
        raise UserError(f"'{key}' in {path} must hold at least one episode, and steps of one size.")
    return rows


class Mujoco_Dset:
    def __init__(
        self,
        expert_path: str | os.PathLike,
        train_fraction: float = 0.7,
        traj_limitation: int = -1,
        randomize: bool = True,
    ) -> None:
        data = demonstrations.read_arrays(expert_path, _KEYS)
        demonstrations.require_keys(data, _KEYS, expert_path)
        kept = slice(None if traj_limitation < 0 else traj_limitation)
        self.rets = demonstrations.numbers(data["ep_rets"], "ep_rets", expert_path)[kept]
        observations, actions = (_steps(np.atleast_1d(data[key])[kept], key, expert_path) for key in ("obs", "acs"))
        if list(map(len, observations)) != list(map(len, actions)):
            raise UserError(f"'obs' and 'acs' in {expert_path} differ in length.")
        self.obs, self.acs = np.concatenate(observations), np.concatenate(actions)
        self.avg_ret, self.std_ret = self.rets.mean(), self.rets.std()
        self.num_traj, self.num_transition = len(observations), len(self.obs)
        self.randomize = randomize

        split = int(self.num_transition * train_fraction)
        self.dset = Dset(self.obs, self.acs, randomize)
        self.train_set = Dset(self.obs[:split], self.acs[:split], randomize)
        self.val_set = Dset(self.obs[split:], self.acs[split:], randomize)
        self.log_info()

    def log_info(self) -> None:
        returns = f"{self.avg_ret:g} ± {self.std_ret:g}"
        logger.log(f"The expert has {self.num_traj} episodes, {self.num_transition} steps and returns of {returns}.")

    def get_next_batch(self, batch_size: int, split: str | None = None) -> Batch:
        sets = {None: self.dset, "train": self.train_set, "val": self.val_set}
        if split not in sets:
            raise UserError(f"split is None, 'train' or 'val', not {split!r}.")
        return sets[split].get_next_batch(batch_size)
