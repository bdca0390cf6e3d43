"""Gives each env of a worker its own default graph and session, as it had when it had a process to itself."""

from dataclasses import dataclass, field
from typing import Any


@dataclass
class _Defaults:
    graph: Any
    entered_graphs: list[Any] = field(default_factory=list)
    entered_sessions: list[Any] = field(default_factory=list)
    keras_session: Any = None
    interactive_sessions: int = 0


class EnvGraphs:
    """TensorFlow has no public way to set its defaults aside, so this exchanges what its stacks hold."""

    def __init__(self) -> None:
        from tensorflow.python.client.session import InteractiveSession
        from tensorflow.python.framework import ops, stack
        from tf_keras.src import backend

        self._new_graph = ops.Graph
        self._graphs = ops._default_graph_stack
        self._sessions = stack._default_session_stack
        self._keras = backend._SESSION
        self._interactive = InteractiveSession
        self._saved: dict[int | None, _Defaults] = {}

    def swap(self, leaving: int | None, coming: int) -> None:
        if leaving is None:
            self._saved.clear()  # A fork has brought along those of another worker's envs.
        self._saved[leaving] = self._read()
        self._write(self._saved.get(coming) or self._for_new_env(self._saved[leaving]))

    def _for_new_env(self, previous: _Defaults) -> _Defaults:
        first = self._saved.get(None)
        # What was built before any env, by a module or by the parent of a fork, is for every env to use.
        if first and (first.graph.version or first.entered_graphs or first.entered_sessions or first.keras_session):
            return first
        graph = self._new_graph()
        graph.seed = first and first.graph.seed
        # Keras replaces a session of another graph, and keeps it for a model that all the envs share.
        return _Defaults(graph, keras_session=previous.keras_session)

    def _read(self) -> _Defaults:
        return _Defaults(
            self._graphs._GetGlobalDefaultGraph(),
            self._graphs.stack,
            self._sessions.stack,
            getattr(self._keras, "session", None),
            self._interactive._active_session_count,
        )

    def _write(self, defaults: _Defaults) -> None:
        self._graphs._global_default_graph = defaults.graph
        self._graphs.stack = defaults.entered_graphs
        self._sessions.stack = defaults.entered_sessions
        self._keras.session = defaults.keras_session
        self._interactive._active_session_count = defaults.interactive_sessions
