"""What old notebooks expect of their IPython, be it a live kernel's or the runner's."""

import os
import shutil
import sys
from typing import Any

import IPython.core.display
import IPython.display

from baselines_compat.legacy.era import children
from baselines_compat.legacy.notebooks import colab, commands, virtual_display
from baselines_compat.legacy.notebooks.new_packages import NewPackages
from baselines_compat.legacy.runner import activate
from baselines_compat.support.errors import UserError
from baselines_compat.vec import inheritance

_RENAMED = {"tensorboard.notebook": "tensorboard"}


def load_in_kernel(shell: Any) -> None:
    activate()
    inheritance.on_start.append(activate)
    load(shell)


def load(shell: Any) -> None:
    if not shutil.which("Xvfb"):
        sys.modules["pyvirtualdisplay"] = virtual_display
    commands.put_on_path()
    sys.meta_path.insert(0, NewPackages())
    _restore_names(shell)
    shell.input_transformers_cleanup.insert(0, colab.tidy)
    shell.input_transformers_post.append(colab.redirect)
    shell.register_magic_function(_tensorflow_version, magic_name="tensorflow_version")
    shell.register_magic_function(shell.find_cell_magic("bash"), "cell", "shell")
    load_extension = shell.extension_manager.load_extension
    shell.extension_manager.load_extension = lambda name: load_extension(_RENAMED.get(name, name))
    for name in commands.INSTALLERS:
        shell.register_magic_function(lambda line, name=name: shell.system(f"{name} {line}"), magic_name=name)


def _restore_names(shell: Any) -> None:
    """Those that IPython 9 has removed."""
    for name in ("display", "clear_output", "display_html", "publish_display_data", "update_display"):
        vars(IPython.core.display).setdefault(name, getattr(IPython.display, name))
    vars(IPython.display)["set_matplotlib_formats"] = _set_matplotlib_formats
    shell.magic = lambda line: shell.run_line_magic(*line.lstrip("%").partition(" ")[::2])


def _set_matplotlib_formats(*formats: str, **options: Any) -> None:
    from matplotlib_inline.backend_inline import set_matplotlib_formats

    set_matplotlib_formats(*formats, **options)


def _tensorflow_version(line: str) -> None:
    """The runner serves TensorFlow 1's API. Without its variable, a script gets the real TensorFlow 2."""
    asked, now = line.strip().partition(".")[0], "1" if children.is_under_runner() else "2"
    if not asked:
        print(f"Currently selected TF version: {now}.x")
    elif asked not in ("1", "2"):
        raise UserError(f"%tensorflow_version takes 1.x or 2.x, and not {line!r}.")
    elif asked != now and "tensorflow" in sys.modules:
        raise UserError(f"TensorFlow is already loaded as {now}.x. Put %tensorflow_version before its import.")
    else:
        os.environ[children.RUNNER] = sys.prefix if asked == "1" else ""
