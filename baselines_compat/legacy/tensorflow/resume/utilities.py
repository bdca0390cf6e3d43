"""The state of what a TensorFlow script has beside its graph: savers, writers, flags and messages."""

import sys
from typing import Any

from baselines_compat.checkpoints.objects.kinds import Kind
from baselines_compat.checkpoints.objects.kinds.base import Fields
from baselines_compat.legacy.tensorflow import stand_in
from baselines_compat.legacy.tensorflow.api import tf


class TfSaver(Kind):
    """It remembers its files, so as to delete the oldest."""

    compared = False

    def read(self, obj: Any) -> Fields:
        return {"_last_checkpoints": tuple(obj._last_checkpoints)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj._last_checkpoints = list(value)


class TfFileWriter(Kind):
    """Each start of the script writes a file of its own, and TensorBoard reads them as one."""

    def read(self, obj: Any) -> Fields:
        return {"closed": obj._closed}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj.close() if value else obj.reopen()

    def blueprint(self, obj: Any) -> list:
        return [obj.get_logdir()]

    def create(self, cls: Any, *blueprint: Any) -> Any:
        writer = object.__new__(cls)
        tf.summary.FileWriter.__base__.__init__(writer, blueprint[0])
        return writer


class Flags(Kind):
    """absl's flags, or `tf.flags.FLAGS`, which stands for its global ones."""

    def read(self, obj: Any) -> Fields:
        flags = _flags_of(obj)
        return {name: flags[name].value for name in flags}

    def write(self, obj: Any, name: str, value: Any) -> None:
        if name in _flags_of(obj):  # TensorFlow defines some when it is loaded.
            getattr(obj, name)  # The first read parses the command, which must not come after this.
            _flags_of(obj)[name].value = value


def _flags_of(obj: Any) -> Any:
    is_ours = isinstance(obj, stand_in.Flags)
    return getattr(sys.modules.get("absl.flags"), "FLAGS", {}) if is_ours else obj


class Message(Kind):
    """A protocol buffer, such as a `ConfigProto` or a `Summary`."""

    compared = False

    def read(self, obj: Any) -> Fields:
        return {"": obj.SerializeToString(deterministic=True)}

    def write(self, obj: Any, name: str, value: Any) -> None:
        obj.ParseFromString(value)

    def blueprint(self, obj: Any) -> list:
        return []

    def create(self, cls: Any, *blueprint: Any) -> Any:
        return cls()
