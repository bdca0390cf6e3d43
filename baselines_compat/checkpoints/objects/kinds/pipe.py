"""An end of a pipe between the script and one of its workers."""

from multiprocessing.connection import Connection
from typing import Any

from baselines_compat.checkpoints.objects import pipes
from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind


class PipeEnd(Kind):
    """It holds no state while it is empty. A new one is lost."""

    @staticmethod
    def fits(end: Any) -> bool:
        return type(end) is Connection and pipes.is_known(end)

    def read(self, obj: Any) -> Fields:
        if pipes.has_unread(obj):
            raise BlockingIOError("it holds a message that has not been read")
        return {}

    def blueprint(self, obj: Any) -> None:
        return None
