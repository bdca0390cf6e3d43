"""The `load` functions of numpy, torch and PyYAML. They read what the old ones did, but run no code that a file names.

names.py       what a file may name
maker.py       making objects of those names
pickles.py     the steps of a pickle, taken by the maker
documents.py   the same for YAML's tags

Every script that imports numpy loads this file, so those are imported only when they are needed.
"""

import contextlib
import functools
import os
from collections.abc import Iterator
from typing import IO, Any

from baselines_compat.legacy.era.loading.refusal import explaining
from baselines_compat.legacy.era.today import today

_TORCH_OVERRIDES = ("TORCH_FORCE_WEIGHTS_ONLY_LOAD", "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD")


@contextlib.contextmanager
def _reading(file: Any) -> Iterator[IO[bytes]]:
    with contextlib.nullcontext(file) if hasattr(file, "read") else open(file, "rb") as opened:
        yield opened


def torch_load(f: Any, map_location: Any = None, pickle_module: Any = None, **options: Any) -> Any:
    """torch's own `weights_only` reads no deque, optimiser or old-format model, and lets a file call constructors."""
    from baselines_compat.legacy.era.loading import pickles

    torch = today("torch")
    is_overridden = any(os.environ.get(name, "").lower() in ("1", "y", "yes", "true") for name in _TORCH_OVERRIDES)
    if is_overridden or pickle_module is not None or options.get("weights_only") is not None:
        return torch.load(f, map_location, pickle_module, **options)
    way_out = "set TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD=1, or pass weights_only=False to torch.load"
    with _reading(f) as file, explaining(file, way_out):
        pickles.refuse_torchscript(file)
        return torch.load(f, map_location, pickles, **options | {"weights_only": False})


def numpy_load(
    file: Any,
    mmap_mode: Any = None,
    allow_pickle: bool | None = None,
    fix_imports: bool = True,
    encoding: str = "ASCII",
    **options: Any,
) -> Any:
    np = today("numpy")
    load = functools.partial(np.load, file, mmap_mode, bool(allow_pickle), fix_imports, encoding, **options)
    if allow_pickle is not None:
        return load()
    start = file.tell() if hasattr(file, "read") else 0
    try:
        loaded = load()
    except ValueError as error:
        if not _is_about_pickles(error):
            raise
    else:
        if isinstance(loaded, np.lib.npyio.NpzFile):
            loaded.__class__ = _archive_class()
        return loaded
    with _reading(file) as opened:
        opened.seek(start)
        return _unpickle_array(opened, encoding)


def _is_about_pickles(error: ValueError) -> bool:
    """numpy has no class for this error. That about a long header also names `allow_pickle`."""
    return "allow_pickle" in str(error) and "max_header_size" not in str(error)


def _unpickle_array(file: IO[bytes], encoding: str) -> Any:
    """An array of objects is a pickle behind a header. `ndarray.dump` writes one with no header."""
    from baselines_compat.legacy.era.loading import pickles

    npy, start = today("numpy").lib.format, file.tell()
    has_header = file.read(len(npy.MAGIC_PREFIX)) == npy.MAGIC_PREFIX
    file.seek(start)
    if has_header:
        (npy.read_array_header_1_0 if npy.read_magic(file)[0] == 1 else npy.read_array_header_2_0)(file)
    with explaining(file, "pass allow_pickle=True to np.load"):
        return pickles.load(file, encoding=encoding)


@functools.cache
def _archive_class() -> type:
    class NpzFile(today("numpy").lib.npyio.NpzFile):  # type: ignore[misc]
        def __getitem__(self, key: str) -> Any:
            try:
                return super().__getitem__(key)
            except ValueError as error:
                if not _is_about_pickles(error):
                    raise
            with self.zip.open(key if key in self.zip.namelist() else f"{key}.npy") as member:
                return _unpickle_array(member, self.pickle_kwargs["encoding"])

    return NpzFile


def yaml_load(stream: Any, Loader: Any = None) -> Any:
    from baselines_compat.legacy.era.loading import documents

    with explaining(stream, "pass Loader=yaml.UnsafeLoader to yaml.load"):
        return today("yaml").load(stream, Loader or documents.Loader)
