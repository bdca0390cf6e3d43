"""An end of a pipe between the script and one of its workers."""

from multiprocessing.connection import Connection
from typing import Any

from baselines_compat.checkpoints.objects import answers, pipes
from baselines_compat.checkpoints.objects.kinds.base import Fields, Kind


class PipeEnd(Kind):
    """Its state is the answers that the script has yet to read. A new one is lost."""

    @staticmethod
    def fits(end: Any) -> bool:
        return type(end) is Connection and pipes.is_known(end)

    def read(self, obj: Any) -> Fields:
        if pipes.has_unread(obj) or bytes in map(type, answers.early(obj)):
            raise BlockingIOError("it holds a message that has not been read")
        return {"answers": answers.early(obj)}

    def blueprint(self, obj: Any) -> None:
        return None
