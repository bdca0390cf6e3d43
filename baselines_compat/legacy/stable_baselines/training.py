"""One call of `learn`: its callback, its logs and its end."""

import contextlib
import os
import sys
import time
import weakref
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from baselines_compat.experience.segment import Info, Step
from baselines_compat.legacy.stable_baselines import compatibility, shared_folders
from baselines_compat.legacy.stable_baselines.callback_locals.mapping import Locals, View
from baselines_compat.legacy.stable_baselines.callback_locals.table import VIEWS
from baselines_compat.legacy.stable_baselines.callbacks import Callback, as_callback
from baselines_compat.legacy.stable_baselines.threads import threads_for, using_threads
from baselines_compat.logs import logger
from baselines_compat.networks.base import Network
from baselines_compat.parallel.world import World
from baselines_compat.training.stopping import Stop

if TYPE_CHECKING:
    from baselines_compat.logs.tensorboard import TensorBoardOutputFormat

Folder = str | os.PathLike
# The number of each model's latest TensorBoard folder, by the rest of the folder's name.
_boards: weakref.WeakKeyDictionary[object, dict[Path, int]] = weakref.WeakKeyDictionary()


class Model(Protocol):
    """What a call of `learn` needs of its model."""

    ALGORITHM: str
    ANNOUNCES_STOP: bool
    num_timesteps: int
    verbose: int
    tensorboard_log: Folder | None
    n_cpu_tf_sess: int | None
    ep_info_buf: deque[Info]

    @property
    def network(self) -> Network: ...


class LearnCall:
    """What the old classes' hooks share. `locals` is what callbacks see, under the names that the old loops had."""

    _STATE_KEYS = "model world total log_interval callback writer threads locals recent _stopping state_dict()"

    def __init__(
        self, model: Model, world: World, total: float, callback: Callback, log_interval: int | None, **arguments: Any
    ) -> None:
        """The other `arguments` of `learn` are only shown to the callback."""
        compatibility.check_model(model)
        self.model = model
        self.world = world
        self.total = int(total)
        self.log_interval = log_interval
        self.callback = as_callback(callback)
        self.writer: TensorBoardOutputFormat | None = None
        self.threads = threads_for(model.network, model.n_cpu_tf_sess)
        self.board_number: int | None = None
        # Without a callback, nobody can look.
        self.view = (View if callback is None else VIEWS.get(model.ALGORITHM, View))(self, arguments)
        self.locals = Locals(self.view, {"self": model, "total_timesteps": self.total, "log_interval": log_interval})
        self.recent = model.ep_info_buf
        self._started = self._last_lap = time.time()
        self._stopping = False

    @contextlib.contextmanager
    def running(self, tb_log_name: str, new_log: bool) -> Iterator[None]:
        model = self.model
        with contextlib.ExitStack() as cleanup:
            cleanup.enter_context(using_threads(self.threads))
            if model.tensorboard_log is not None and self.world.rank == 0:
                self.writer = self._open_board(Path(model.tensorboard_log, tb_log_name), new_log)
                cleanup.callback(self.writer.close)
            self.locals |= {"writer": self.writer, "ep_info_buf": self.recent, "callback": self.callback}
            self.callback.init_callback(model)
            self.callback.on_training_start(self.locals, globals())
            with contextlib.suppress(Stop):
                yield
            self.callback.on_training_end()

    def _open_board(self, stem: Path, new: bool) -> "TensorBoardOutputFormat":
        """A writer in `stem_N`, with a new N or, to continue a run, with the model's own or else the highest."""
        from baselines_compat.logs.tensorboard import TensorBoardOutputFormat  # It is slow to import.

        own = _boards.setdefault(self.model, {})
        if self.board_number is None and new:
            self.board_number = shared_folders.make_numbered(stem)
        elif self.board_number is None:
            self.board_number = own.get(stem, shared_folders.highest_number(stem))
        own[stem] = self.board_number
        return TensorBoardOutputFormat(f"{stem}_{self.board_number}")

    @property
    def is_stopping(self) -> bool:
        return self._stopping

    def step(self, step: Step, steps: int, names: Mapping[str, object]) -> None:
        """Count steps, and tell the callback."""
        self.model.num_timesteps += steps
        self.locals |= names
        self.view.at_step(step)
        self.callback.update_locals(self.locals)
        if self.callback.on_step() is False and not self._stopping:
            self._stopping = True
            if self.model.ANNOUNCES_STOP:
                stop = f"Training stops at {self.model.num_timesteps} steps, because a callback returned False."
                print(f"baselines-compat: {stop}", file=sys.stderr)
        if self._stopping and self.world.size == 1:
            raise Stop
        self.view.after_step(step)

    def end_rollout(self) -> None:
        """Ranks that train together stop together, here."""
        if self.world.size > 1 and self.world.any(self._stopping):
            raise Stop
        self.view.at_rollout_end()
        self.callback.on_rollout_end()

    def chart(self, scalars: Mapping[str, float], prefix: str = "", step: int | None = None) -> None:
        if self.writer is not None:
            named = {prefix + name: value for name, value in scalars.items()}
            self.writer.add_scalars(named, self.model.num_timesteps if step is None else step)

    def due(self, count: int) -> bool:
        return self.model.verbose >= 1 and bool(self.log_interval) and count % (self.log_interval or 1) == 0

    def means(self, return_name: str, length_name: str) -> dict[str, float]:
        """The means of the last 100 episodes that a monitor reported."""
        names = {return_name: "r", length_name: "l"} if self.recent else {}
        return {name: float(np.mean([episode[key] for episode in self.recent])) for name, key in names.items()}

    @property
    def seconds(self) -> float:
        return time.time() - self._started

    def lap(self) -> float:
        """The seconds since the last call of this."""
        before, self._last_lap = self._last_lap, time.time()
        return self._last_lap - before

    def state_dict(self) -> dict[str, float]:
        return {"seconds": self.seconds}

    def load_state_dict(self, state: dict[str, float]) -> None:
        """The time between two jobs does not count, so that the logged speed is the training's."""
        self._last_lap = time.time()
        self._started = self._last_lap - state["seconds"]

    def log(self, row: Mapping[str, float]) -> None:
        if self.world.rank == 0:
            logger.logkvs(row)
            logger.dumpkvs()
