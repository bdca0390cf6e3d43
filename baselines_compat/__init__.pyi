# Editors read this file, since `__init__.py` loads these names only on first use.
from baselines_compat.cmd_util import *  # noqa: F403

__version__: str
