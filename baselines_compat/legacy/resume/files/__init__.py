"""The files that a script writes, which are part of its state. Each rank has a folder among the checkpoints:

files-R/table.zip     every path that the script has written, with what it held at first and at the last capture
files-R/journals/     what each process has written since then
files-R/copies/       the content that checkpoints need and that the files themselves may no longer have
files-R/found/        while a restart catches up, the files as it found them
files-R/displaced/    what the last restart took away
"""

from baselines_compat.legacy.resume.files.events import watch
from baselines_compat.legacy.resume.files.script_files import ScriptFiles

__all__ = ["ScriptFiles", "watch"]
