# Editors read this file, since `__init__.py` loads these names only on first use.
from baselines_compat.cmd_util import *  # noqa: F403
from baselines_compat.legacy.resume.loops.public import resumable as resumable

__version__: str
