"""Nested dicts of JSON values and arrays in one zip, with a version and no pickle. Models and checkpoints use it."""

import io
import json
import math
import os
import zipfile
import zlib
from typing import Any

import numpy as np

from baselines_compat.support.errors import UserError
from baselines_compat.support.files import replacing

# This bounds only what a compressed zip may grow to. Ours are not compressed, and so have no limit.
MAX_BYTES = 4 * 2**30
_ARRAY = "$array"


class DamagedFile(UserError):
    """A file that is cut off, altered, or of another kind."""


def write(target: Any, kind: str, version: int, content: dict[str, Any]) -> None:
    """Write `<kind>.json`, with each array in it replaced by the name of an `.npy` entry."""
    if isinstance(target, str | os.PathLike):
        with replacing(target) as file:
            return write(file, kind, version, content)
    with zipfile.ZipFile(target, "w") as archive:

        def store(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            if not isinstance(value, np.ndarray):
                raise TypeError(f"A {kind} cannot hold a {type(value).__name__}.")
            name = f"arrays/{len(archive.filelist)}.npy"
            with archive.open(name, "w", force_zip64=True) as entry:
                np.save(entry, value, allow_pickle=False)
            return {_ARRAY: name}

        archive.writestr(zipfile.ZipInfo(f"{kind}.json"), json.dumps({"format": version} | content, default=store))


def unzip(source: Any, name: object) -> dict[str, bytes]:
    """Every entry of a zip, checked against its CRC. `name` is for messages."""
    try:
        with zipfile.ZipFile(source) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
            packed = source.seek(0, os.SEEK_END) if hasattr(source, "seek") else os.path.getsize(source)
            if size <= max(packed, MAX_BYTES):
                return {entry.filename: archive.read(entry) for entry in archive.infolist()}
    except (FileNotFoundError, PermissionError):
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise DamagedFile(f"{name} is cut off or damaged ({error}).") from None
    raise UserError(f"{name} unpacks to {size / 2**30:.1f} GiB, and a compressed file may hold {MAX_BYTES / 2**30:g}.")


def array_from(data: bytes) -> np.ndarray:
    """The array in the bytes of an `.npy` file."""
    file, npy = io.BytesIO(data), np.lib.format
    shape, _, dtype = (npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0)(file)
    if math.prod(shape) * dtype.itemsize > len(data):
        raise ValueError("an array is shorter than its header says")
    return np.load(io.BytesIO(data), allow_pickle=False)


def decode(entries: dict[str, bytes], name: object, kind: str, version: int) -> dict[str, Any]:
    def restore(value: dict[str, Any]) -> Any:
        return array_from(entries[value[_ARRAY]]) if _ARRAY in value else value

    try:
        content = json.loads(entries[f"{kind}.json"], object_hook=restore)
        newer = content["format"] > version
    except (KeyError, ValueError, TypeError) as error:
        raise DamagedFile(f"{name} is not a whole {kind} file ({type(error).__name__}: {error}).") from None
    if newer:
        raise UserError(f"{name} has {kind} format {content['format']}. Upgrade baselines-compat to open it.")
    return content


def read(path: str | os.PathLike, kind: str, version: int) -> dict[str, Any]:
    """What `write` wrote, in format `version` or an earlier one."""
    return decode(unzip(path, path), path, kind, version)
