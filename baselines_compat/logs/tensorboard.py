"""TensorBoard event files, written without TensorFlow."""

import os
import time
from collections.abc import Mapping
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter

from baselines_compat.logs.formats import KVWriter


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

    UNTRACKED = ("_events",)

    def __init__(self, folder: str | os.PathLike, *, from_step: int | None = None) -> None:
        self.step, self._folder = 1, os.fspath(folder)
        self._events = EventFileWriter(self._folder)
        if from_step is not None:
            self.forget_from(from_step)

    def forget_from(self, step: int) -> None:
        self._events.add_event(Event(wall_time=time.time(), step=step, session_log={"status": "START"}))

    def writekvs(self, kvs: Mapping[str, Any]) -> None:
        self.add_scalars(kvs, self.step)
        self.flush()
        self.step += 1

    def add_scalars(self, scalars: Mapping[str, Any], step: int) -> None:
        values = [summary_val(key, value) for key, value in scalars.items() if valid_float_value(value)]
        self.add_summary(Summary(value=values), step)

    def add_summary(self, summary: Summary, global_step: int = 0) -> None:
        self._events.add_event(Event(wall_time=time.time(), step=int(global_step), summary=summary))

    def get_logdir(self) -> str:
        return self._folder

    def flush(self) -> None:
        self._events.flush()

    def close(self) -> None:
        self._events.close()
