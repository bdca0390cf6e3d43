"""TensorBoard event files, written without TensorFlow."""

import functools
import os
import time
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer import event_file_writer

from baselines_compat.logs.formats import KVWriter

_PLAIN_FILES = SimpleNamespace(makedirs=functools.partial(os.makedirs, exist_ok=True), GFile=open)


def _open_events(folder: str) -> Any:
    """Trackers such as W&B learn of a folder by replacing `EventFileWriter`, so it is looked up only now.

    It gets plain files. Its own would import TensorFlow or, without that, fail once the folder is moved or deleted.
    """
    tensorflow, event_file_writer.tf = event_file_writer.tf, SimpleNamespace(io=SimpleNamespace(gfile=_PLAIN_FILES))
    try:
        return event_file_writer.EventFileWriter(folder)
    finally:
        event_file_writer.tf = tensorflow


def valid_float_value(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def summary_val(key: str, value: Any) -> Summary.Value:
    return Summary.Value(tag=key, simple_value=float(value))


class TensorBoardOutputFormat(KVWriter):
    """With `from_step`, TensorBoard forgets what the folder already holds from that step on."""

    _STATE_KEYS = "step _folder"
    # One that a checkpoint has made opens its file at its first event.
    _events: Any = None
    _process: int | None = None

    def __init__(self, folder: str | os.PathLike, *, from_step: int | None = None) -> None:
        self.step, self._folder = 1, os.fspath(folder)
        self._events, self._process = _open_events(self._folder), os.getpid()
        if from_step is not None:
            self.forget_from(from_step)

    def forget_from(self, step: int) -> None:
        self._add(step=step, session_log={"status": "START"})

    def writekvs(self, kvs: Mapping[str, Any]) -> None:
        self.add_scalars(kvs, self.step)
        self.step += 1

    def add_scalars(self, scalars: Mapping[str, Any], step: int) -> None:
        values = [summary_val(key, value) for key, value in scalars.items() if valid_float_value(value)]
        self.add_summary(Summary(value=values), step)

    def add_summary(self, summary: Any, global_step: int | None = None) -> None:
        """`summary` is TensorBoard's message or TensorFlow's, or the bytes that a session gives."""
        if not isinstance(summary, Summary):
            summary = Summary.FromString(summary if isinstance(summary, bytes) else summary.SerializeToString())
        self._add(step=int(global_step or 0), summary=summary)

    def add_graph(self, graph: Any, global_step: int | None = None) -> None:
        definition = graph.as_graph_def(add_shapes=True) if hasattr(graph, "as_graph_def") else graph
        self._add(step=int(global_step or 0), graph_def=definition.SerializeToString())

    def add_event(self, event: Any) -> None:
        if self._process != os.getpid():  # A fork lacks the thread that writes.
            self._events, self._process = _open_events(self._folder), os.getpid()
        self._events.add_event(event if isinstance(event, Event) else Event.FromString(event.SerializeToString()))
        self._events.flush()  # A job that is stopped exits without closing its files.

    def _add(self, **fields: Any) -> None:
        self.add_event(Event(wall_time=time.time(), **fields))

    def get_logdir(self) -> str:
        return self._folder

    def flush(self) -> None:
        """Every event is in the file already."""

    def close(self) -> None:
        if self._process == os.getpid():
            self._events.close()
