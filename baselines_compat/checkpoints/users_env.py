"""A launcher's checkpoint of an env that is not built in. Its objects are walked, as a script's are.

A walk cannot see into a simulator, so a resume also plays the episode again. For that it needs the objects as they were
before a reset, which is the *anchor*. Where episodes are short, that is the reset of an earlier one.
"""

import time
import weakref
from typing import Any

import numpy as np

from baselines_compat.checkpoints import format_3
from baselines_compat.checkpoints.objects.graph import Capture, Graph, LostState
from baselines_compat.checkpoints.objects.roots import global_roots
from baselines_compat.checkpoints.objects.walk import TRAINING_ENV
from baselines_compat.envs.core import Env
from baselines_compat.envs.goals import RelabelledEnv
from baselines_compat.envs.independence import is_independent
from baselines_compat.envs.replay import MAX_STEPS, Replayable
from baselines_compat.envs.state import CannotRestore

_ANCHOR_SHARE = 0.02  # The most of an env's time that goes into anchors.
_MERGED = "the global variables of envs that had processes of their own, and now share one"


def replayable(env: Env, seed: int) -> Replayable:
    """A built-in env carries nothing from one episode to the next, and so needs no walk."""
    return Replayable(env, seed) if is_independent(env) else UsersEnv(env, seed)


class UsersEnv(Replayable):
    """The walk begins after the env's first reset, which a resumed job does too.

    What was set by then, such as a port or a scratch folder, belongs to the process.
    """

    _open: "weakref.WeakSet[UsersEnv]" = weakref.WeakSet()  # Those of this process, which share its globals.

    def __init__(self, env: Env, seed: int) -> None:
        super().__init__(env, seed)
        self._anchor: Any = None  # None stands for the state after the first reset.
        self._anchor_due = 0.0
        self._earlier: list[list[Any]] = []  # The actions of the episodes from the anchor up to this one.
        self._reached: set[int] = set()  # The `id` of each object that the env began with.
        self._restored_from: int | None = None  # A process is known by the first seed of its envs.
        self._open.add(self)

    def reset(self) -> Any:
        if not self._episode:
            observation = super().reset()
            # An env's large data seldom changes, and must not be copied into every snapshot.
            self._graph = Graph({TRAINING_ENV: self.env} | global_roots(), reads_all=True)
            self._reached = {id(node.obj) for node in self._graph.start.values()}
            return observation
        began = time.monotonic()
        if began < self._anchor_due and 0 < len(self._actions) <= MAX_STEPS:
            self._earlier.append(self._actions)
        else:
            self._anchor, self._earlier = self._capture().state, []
            self._anchor_due = began + (time.monotonic() - began) / _ANCHOR_SHARE
        return super().reset()

    def close(self) -> None:
        self._open.discard(self)
        super().close()

    def _capture(self) -> Capture:
        with self._streams():
            return self._graph.capture()

    def _restore(self, objects: Any) -> list[LostState]:
        with self._streams():
            return self._graph.restore(objects)

    def state_dict(self) -> dict[str, Any]:
        capture = self._capture()
        self.losses = capture.losses
        return super().state_dict() | {
            "objects": capture.state,
            "losses": capture.losses,
            "anchor": self._anchor,
            "earlier_actions": np.array([action for actions in self._earlier for action in actions]),
            "earlier_lengths": [len(actions) for actions in self._earlier],
            "process": min(env._seed for env in self._open),
            "shares_globals": bool(self._sharers()),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        if not self._episode:
            self.reset()
        if "objects" not in state:
            return self._load_format_3(state)
        self.losses = [LostState(*loss) for loss in state["losses"]]
        has_simulator = any(loss.ends_episode for loss in self.losses)
        ends = np.cumsum(state["earlier_lengths"], dtype=int)
        self._anchor = state["anchor"]
        self._earlier = [list(actions) for actions in np.split(state["earlier_actions"], ends)[:-1]]
        # An episode that has read what other envs wrote cannot be played again alone. Hindsight needs its infos.
        if state["shares_globals"] and not (has_simulator or isinstance(self.env, RelabelledEnv)):
            self._episode, self._actions = state["episode"], list(state["actions"])
            self._observation, is_replayed = state["observation"], True
        else:
            is_replayed = self._play_from_anchor(state)
        # A restored object lacks any part of a simulator, which the one that has just played does have.
        if not (is_replayed and has_simulator) or state["shares_globals"]:
            failed = self._restore(state["objects"])
            self.losses += failed
            is_replayed &= not any(loss.ends_episode for loss in failed)
        self._restored_from = state["process"]
        if any(env._restored_from not in (None, self._restored_from) for env in self._sharers()):
            self.losses.append(LostState(_MERGED, ends_episode=False))
        if not is_replayed:
            self._episode = state["episode"]
            raise CannotRestore

    def _sharers(self) -> list["UsersEnv"]:
        """The other envs that reach an object which has changed. Each env has global random streams of its own."""
        changed = self._graph.changed_objects() - set(map(id, global_roots().values()))
        return [env for env in self._open if env is not self and not changed.isdisjoint(env._reached)]

    def _play_from_anchor(self, state: dict[str, Any]) -> bool:
        self._episode = state["episode"] - len(self._earlier)
        if self._anchor is not None:
            self._restore(self._anchor)
            self._begin_episode()
        for actions in self._earlier:
            if not self._play(actions[:-1]):
                return False
            self.step(actions[-1])
            super().reset()
        return self._arrives_at(state)

    def _load_format_3(self, state: dict[str, Any]) -> None:
        if state["episode"] > 1:
            format_3.load_carried(self.env, state)
            self._anchor = self._capture().state
        try:
            super().load_state_dict(state)
        finally:
            self.losses = [LostState(name, False) for name in format_3.differing(self.env, state)]
