"""The compiled loops over pixels, or None where the package was installed without a compiler."""

import importlib
from typing import Any

try:
    pixels: Any = importlib.import_module("baselines_compat.support._pixels")
except ModuleNotFoundError:
    pixels = None
