"""What old notebooks expect of their IPython, be it a live kernel's or the runner's."""

import os
import shutil
import sys
from typing import Any

import IPython.core.display
import IPython.display

from baselines_compat.legacy.notebooks import colab, commands, virtual_display
from baselines_compat.legacy.notebooks.new_packages import NewPackages
from baselines_compat.legacy.runner import activate
from baselines_compat.legacy.tensorflow import generation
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
    asked = line.strip().partition(".")[0]
    if not asked:
        print("Available versions: 1.x, 2.x")
    elif asked not in ("1", "2"):
        raise UserError(f"%tensorflow_version takes 1.x or 2.x, and not {line!r}.")
    elif generation.is_2.cache_info().currsize and generation.is_2() != (asked == "2"):
        raise UserError("The other version is already in use. Put %tensorflow_version before TensorFlow's import.")
    else:
        os.environ[generation.VARIABLE] = asked
