"""`google.colab`, for a machine whose files are already the user's own.

It is not put in `sys.modules`, since notebooks and libraries look there to learn whether they run in Colab.
"""

import os
import re
import sys
from types import SimpleNamespace
from typing import Any

from baselines_compat.support.notices import say

# An import within a `try` has its own way to do without.
_IMPORT = re.compile(r"(?m)^( *)try:.*\n(?:\1[ \t].*\n|\n)*|^([ \t]*)from google\.colab(?:\.\w+)? import ")
_COMMENTS_FIRST = re.compile(r"\A((?:[ \t]*(?:#.*)?\n)+)(%%.*\n)")
_SPACED_MAGIC = re.compile(r"(?m)^% +(?=(matplotlib|pylab|tensorflow_version|load_ext|autoreload|cd|pip|env)\b)")


def tidy(lines: list[str]) -> list[str]:
    """Colab took comments before a cell magic, and old IPython took `% matplotlib`."""
    return _SPACED_MAGIC.sub("%", _COMMENTS_FIRST.sub(r"\2\1", "".join(lines))).splitlines(keepends=True)


def redirect(lines: list[str]) -> list[str]:
    if "google.colab" in sys.modules:  # This is Colab.
        return lines
    code = _IMPORT.sub(
        lambda found: found[0] if found[2] is None else f"{found[2]}from {__name__} import ", "".join(lines)
    )
    return code.splitlines(keepends=True)


def download(filename: str) -> None:
    os.stat(filename)
    say(f"There is nothing to download, since the file is on this machine: {os.path.abspath(filename)}")


def upload() -> dict[str, bytes]:
    say(f"Nothing is uploaded outside Colab. Copy the files to {os.getcwd()}.")
    return {}


def mount(mountpoint: str, *args: Any, **options: Any) -> None:
    say(f"Google Drive is not mounted outside Colab, so {mountpoint} is an ordinary path on this machine.")


def clear(wait: bool = False, output_tags: Any = ()) -> None:
    from IPython.display import clear_output

    clear_output(wait)


def cv2_imshow(image: Any) -> None:
    import cv2
    from IPython.display import Image, display

    display(Image(cv2.imencode(".png", image.clip(0, 255).astype("uint8"))[1].tobytes()))


files = SimpleNamespace(download=download, upload=upload)
drive = SimpleNamespace(mount=mount, flush_and_unmount=lambda *args, **options: None)
output = SimpleNamespace(clear=clear, enable_custom_widget_manager=lambda: None)
patches = SimpleNamespace(cv2_imshow=cv2_imshow)


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    raise ImportError(f"google.colab's {name} needs Colab itself. Only files, drive, output and patches are served.")
