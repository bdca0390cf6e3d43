"""One env's last transitions, in arrays."""

import math
from typing import Any

import numpy as np

from baselines_compat.envs.spaces import Space, kind_of
from baselines_compat.experience.frames import Frames, stack_depth
from baselines_compat.experience.segment import Transition, observation_dtype
from baselines_compat.support.errors import UserError

_LARGE_BYTES = 1024  # From this size on, an observation is worth storing as frames.


class Custody:
    """What a script has done with a ring since a call of `learn` ended, whose checkpoint has the ring's rows."""

    _STATE_KEYS = ""

    def __init__(self) -> None:
        self.is_used = False
        self.is_changed = False


class Ring:
    """Transition number `n` lies in slot `n % capacity`, until a later one takes its place.

    Memory grows with use. Where observations are large, their columns hold numbers of `Frames`.
    """

    _STATE_KEYS = "custody state_dict()"
    custody: Custody | None = None
    is_dropped = False  # Whether it is known only by its length, since no checkpoint has its rows any more.
    is_edited = False  # Whether a row was ever changed after it had been added.

    def __init__(self, capacity: int, observation_space: Space, action_space: Space) -> None:
        self.capacity = capacity
        self.count = 0  # All the transitions that were ever added.
        shape, dtype = tuple(observation_space.shape), observation_dtype(observation_space)
        self.frames = Frames(shape, dtype) if math.prod(shape) * dtype.itemsize >= _LARGE_BYTES else None
        observations = np.empty((0, *shape), dtype) if self.frames is None else np.empty((0, stack_depth(shape)), int)
        discrete = kind_of(action_space) == "Discrete"
        self._columns = {
            "observation": observations,
            "action": np.empty(0, int) if discrete else np.empty((0, math.prod(action_space.shape)), np.float32),
            "reward": np.empty(0),
            "next_observation": observations,
            "terminal": np.empty(0, np.float32),
        }
        if self.frames is not None:
            # Neither this transition nor a later one uses a frame before this one.
            self._columns["first_frame"] = np.empty(0, int)

    def __len__(self) -> int:
        return min(self.count, self.capacity)

    def __getitem__(self, slot: int) -> Transition:
        return Transition(*(column[0] for column in self.take(np.array([range(len(self))[slot]]))))

    def row_bytes(self, stack: int) -> int:
        """What a transition takes, where each observation adds one part to a stack of that many."""
        row = sum(math.prod(column.shape[1:]) * column.itemsize for column in self._columns.values())
        if self.frames is None:
            return row
        return row + math.prod(self.frames.shape) * self.frames.dtype.itemsize // stack

    def add(self, transition: Transition) -> int:
        """Store a copy, and return its slot."""
        self._note_use(is_change=True)
        slot = self.count % self.capacity
        self._make_room(self.count + 1)
        if self.frames is not None:
            self._columns["first_frame"][slot] = max(self.frames.count - self.frames.window, 0)
        self._write(slot, transition)
        self.count += 1
        if self.frames is not None and self.count >= self.capacity:
            self.frames.forget_before(self._columns["first_frame"][self.count % self.capacity])
        return slot

    def overwrite(self, slot: int, transition: Transition) -> None:
        self._note_use(is_change=True)
        self.is_edited = True
        self._write(slot, transition)

    def _note_use(self, is_change: bool = False) -> None:
        if self.is_dropped:
            raise UserError(
                "The script uses a replay buffer as an earlier learn() left it. It did not do so when it last ran, so "
                "only the buffers of later calls were kept. Take that use out again, or start a new --checkpoint-dir."
            )
        if self.custody is not None:
            self.custody.is_used = True
            self.custody.is_changed |= is_change

    def _write(self, slot: int, transition: Transition) -> None:
        observation, action, reward, next_observation, terminal = transition
        columns, frames = self._columns, self.frames
        columns["observation"][slot] = observation if frames is None else frames.add(observation)
        columns["action"][slot] = action
        columns["reward"][slot] = reward
        columns["next_observation"][slot] = next_observation if frames is None else frames.add(next_observation)
        columns["terminal"][slot] = terminal

    def _make_room(self, count: int) -> None:
        held = len(self._columns["reward"])
        if held < min(count, self.capacity):
            size = min(2 * count, self.capacity)
            for name, column in self._columns.items():
                self._columns[name] = np.empty((size, *column.shape[1:]), column.dtype)
                self._columns[name][:held] = column

    def take(self, slots: np.ndarray) -> Transition:
        """The transitions in these slots, as a batch."""
        self._note_use()
        # `take` is several times as quick as indexing.
        batch = Transition._make([self._columns[name].take(slots, 0) for name in Transition._fields])
        if self.frames is None:
            return batch
        stacks = self.frames.observations
        return batch._replace(observation=stacks(batch.observation), next_observation=stacks(batch.next_observation))

    def read(self, start: int, stop: int) -> dict[str, np.ndarray]:
        """All that it takes to restore the transitions with these numbers."""
        self._note_use()
        slots = np.arange(start, stop) % self.capacity
        rows = {name: column[slots] for name, column in self._columns.items()}
        if self.frames is not None:
            last = max(rows["observation"].max(), rows["next_observation"].max())
            end = self.frames.count if stop == self.count else last + 1
            rows["frames"] = self.frames.read(int(rows["first_frame"][0]), int(end))
        return rows

    def restore(self, start: int, rows: dict[str, np.ndarray]) -> None:
        """Put back what `read` gave. Ranges must come in order."""
        self.count, self.is_dropped = start + len(rows["reward"]), False
        self._make_room(self.count)
        slots = np.arange(start, self.count) % self.capacity
        for name, column in self._columns.items():
            column[slots] = rows[name]
        if self.frames is not None:
            self.frames.restore(int(rows["first_frame"][0]), rows["frames"])

    def begin_custody(self) -> Custody:
        self.custody = Custody()
        return self.custody

    def drop(self, count: int) -> None:
        """Stand for a ring that so many transitions were added to."""
        self.count, self.is_dropped = count, True

    def state_dict(self) -> dict[str, Any]:
        """Nothing, while the rows are those that the checkpoint of a call of `learn` has. The arrays are no copies."""
        if self.custody is not None and not self.custody.is_changed:
            return {}
        columns = {name: column[: len(self)] for name, column in self._columns.items()}
        return {"count": self.count, "columns": columns, "frames": self.frames, "is_edited": self.is_edited}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if state:
            self.is_dropped = False
            self._note_use(is_change=True)
            self.count, self._columns, self.frames = state["count"], state["columns"], state["frames"]
            self.is_edited = state["is_edited"]

    def __getstate__(self) -> dict[str, Any]:
        self._note_use()
        return vars(self) | {"custody": None}
