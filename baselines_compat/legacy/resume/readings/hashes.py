"""The hashes of strings, which Python salts anew at each start. The order of a set follows them."""

import os
import sys


def fix() -> None:
    """Only a Python that is starting can be told its salt, so this one starts again. Its children inherit the salt."""
    if not os.environ.get("PYTHONHASHSEED"):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONHASHSEED": "0"})
