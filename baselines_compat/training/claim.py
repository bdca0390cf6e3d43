"""One job at a time in a folder."""

import errno
import fcntl
import os
import socket
import time
from pathlib import Path

from baselines_compat.errors import UserError

_PATIENCE_SECONDS = 3  # A job that was just killed may need a moment.


class Claim:
    """Keeps other jobs out while it lives, however this process ends. `flag` is how the user names another folder."""

    def __init__(self, folder: Path, flag: str) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.warnings: list[str] = []
        self._file = open(folder / ".lock", "a+")  # noqa: SIM115
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            try:
                fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except OSError as error:
                if error.errno not in (errno.EAGAIN, errno.EACCES):
                    self.warnings = [
                        f"This file system has no locks ({error.strerror}). Keep other jobs out of {folder}."
                    ]
                    return
                if time.monotonic() > deadline:
                    holder = (folder / ".lock").read_text() or "another job"
                    raise UserError(f"{folder} is in use by {holder}. Stop it, or use another {flag}.") from None
                time.sleep(0.1)
        self._file.truncate(0)
        print(f"process {os.getpid()} on {socket.gethostname()}", end="", file=self._file, flush=True)
