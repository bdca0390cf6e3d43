"""What runs inside a worker: several envs, and a loop that answers the parent."""

import contextlib
import os
import pickle
import socket
import sys
import time
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from baselines_compat.envs import independence
from baselines_compat.envs.from_gymnasium import as_old
from baselines_compat.envs.global_streams import GlobalStreams, States
from baselines_compat.parallel import open_files
from baselines_compat.support import notices
from baselines_compat.vec import batch, pickling, turns
from baselines_compat.vec.channel import Channel
from baselines_compat.vec.inheritance import Making
from baselines_compat.vec.process import set_up_worker

Reply = tuple[Any, Sequence[np.ndarray]]
_SIGN_OF_LIFE_SECONDS = 0.5


@dataclass(frozen=True)
class Start:
    """How a worker makes its envs."""

    shares_any: bool  # Whether it holds all that it is given, and not only those that are known to be independent.
    streams: States  # What each env's global streams start from.
    making: Making
    run_top: Callable[[], None] | None = None  # Runs the top of the script.


class Worker:
    """Each public method is a request that the parent can make."""

    def __init__(self, makers: Sequence[Callable[[], Any]] = ()) -> None:
        self._makers = makers
        self._envs: dict[int, Any] = {}
        self._streams: dict[int, GlobalStreams] = {}
        self._may_draw: dict[int, bool] = {}
        self._index: int | None = None  # The env at work, for error reports.
        self._heard_at = 0.0  # When the parent last heard from this worker, or spoke to it.

    def run(self, function: Callable[[], Any]) -> Reply:
        return function(), ()

    def make(self, indices: Sequence[int], pickles: Sequence[bytes] | None, start: Start) -> Reply:
        """Replies with the first env's spaces and metadata, the number of envs that it holds, and `making`'s notes."""
        open_files.make_room(batch.FILES_PER_ENV * len(indices))
        turns.current = None
        states = start.streams
        constants = {}
        for at, index in enumerate(indices):
            self._begin_with(index)
            with start.making.around(index):
                streams = self._streams[index] = GlobalStreams(*states)
                streams.use()
                if at == 0 and start.run_top:
                    start.run_top()
                make = self._makers[at] if pickles is None else pickle.loads(pickles[at])
                if at == 0:
                    # A module that seeds the streams on import would have done so in the process of each env.
                    states = streams.seeded_states()
                turns.give_to(index)
                env = self._envs[index] = as_old(make())
            self._may_draw[index] = not independence.is_independent(env)
            if not start.shares_any:
                if self._may_draw[index]:
                    break
                constants[index] = independence.constants(env)
        first = self._envs[indices[0]]
        self._space = first.observation_space
        count = len(self._envs) if start.shares_any or self._can_share(constants) else 0
        return ((self._space, first.action_space, getattr(first, "metadata", None)), count, start.making.notes()), ()

    def _can_share(self, constants: dict[int, list[Any]]) -> bool:
        """Whether the env is alone, or all are independent and still have the `constants` that they were made with."""
        now = (constants.get(index) == independence.constants(env) for index, env in self._envs.items())
        return len(self._envs) == 1 or (not any(self._may_draw.values()) and all(now))

    def reset(self) -> Reply:
        observations = [batch.reset(self._turn_to(index)) for index in self._envs]
        return None, batch.stack(self._space, observations)

    def step(self, actions: Any) -> Reply:
        pairs = zip(self._envs, actions, strict=True)
        results = [batch.step_and_reset(self._turn_to(index), action) for index, action in pairs]
        observations, rewards, dones, infos = zip(*results, strict=True)
        columns = [batch.rewards_of(rewards), batch.column(dones, bool)]
        return infos, columns + batch.stack(self._space, observations)

    def apply(self, indices: Sequence[int], function: Callable[[Any], Any]) -> Reply:
        results = {}
        for index in indices:
            self._streams[index].use()
            results[index] = function(self._turn_to(index))
            self._may_draw[index] = not independence.is_independent(self._envs[index])
        return results, ()

    def _turn_to(self, index: int) -> Any:
        """The env, with its own global streams in place if it may draw from them."""
        self._begin_with(index)
        turns.give_to(index)
        if self._may_draw[index]:
            self._streams[index].use()
        return self._envs[index]

    def _begin_with(self, index: int) -> None:
        """The timeout is for one env, so a worker with thousands tells the parent that it is getting on."""
        self._index = index
        if (now := time.monotonic()) - self._heard_at > _SIGN_OF_LIFE_SECONDS:
            self._heard_at = now
            self._channel.show_life()

    def serve(self, channel: Channel) -> None:
        self._channel = channel
        notices.hold()
        with contextlib.suppress(EOFError, ConnectionError):
            while self._answer(channel):
                pass
        notices.release()
        for index, env in self._envs.items():
            turns.give_to(index)
            with contextlib.suppress(OSError):  # A failed write was reported when it happened.
                env.close()

    def _answer(self, channel: Channel) -> bool:
        self._index = None
        try:
            (request, *arguments), arrays = channel.receive()
        except EOFError:
            raise
        except Exception as error:  # The request does not unpickle here.
            channel.send((self._report(error), None, []))
            return True
        if request == "close":
            return False
        self._heard_at = time.monotonic()
        held = []
        try:
            result, arrays = getattr(self, request)(*arguments, *(array.copy() for array in arrays))
            held = notices.take_held()
            channel.send((None, result, held), arrays, plain=request == "step")
        except Exception as error:
            channel.send((self._report(error), None, held + notices.take_held()))
        return True

    def _report(self, error: Exception) -> tuple[Exception, str]:
        place = "a worker" if self._index is None else f"env {self._index}"
        try:
            pickle.loads(pickling.dumps(error))
        except Exception:
            error = RuntimeError(f"{type(error).__name__}: {error}")
        return error, f"{place} raised, in process {os.getpid()} on {socket.gethostname()}:\n{traceback.format_exc()}"


def main() -> None:
    lifeline, *descriptors = map(int, sys.argv[1].split(","))
    set_up_worker(lifeline)
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    Worker().serve(Channel(descriptors))
