"""conda's `environment.yml`, as a requirements file for pip."""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from baselines_compat.support.errors import UserError

_PYPI_NAMES = {
    **dict.fromkeys(("pytorch", "pytorch-cpu", "pytorch-gpu", "pytorch-nightly"), "torch"),
    **dict.fromkeys(("opencv", "opencv3", "py-opencv"), "opencv-python"),
    **dict.fromkeys(("tensorflow-base", "tensorflow-mkl", "tensorflow-eigen", "tensorflow-gpu-base"), "tensorflow"),
    **dict.fromkeys(("keras-base", "keras-gpu"), "keras"),
    **dict.fromkeys(("pybox2d", "gym-box2d"), "box2d-py"),
    **dict.fromkeys(("gym-atari", "gym-all", "gym-classic-control"), "gym"),
    **{f"{name}-base": name for name in ("numpy", "matplotlib", "seaborn")},
    **{f"python-{name}": name for name in ("graphviz", "blosc", "lmdb", "xxhash", "flatbuffers", "tzdata")},
    "torchvision-cpu": "torchvision",
    "dask-core": "dask",
    "ignite": "pytorch-ignite",
    "msgpack-python": "msgpack",
    "py-xgboost": "xgboost",
    "pyqt": "pyqt5",
    "pytables": "tables",
    "redis-py": "redis",
}
# Programs, C libraries and conda's own parts. PyPI has other things under many of these names.
_NOT_FOR_PIP = re.compile(
    r"-.*|lib(?!rosa$|cst$|tmux$|clang$).*|(xorg|cuda|mkl|intel|llvm|font|fonts|gst|conda|anaconda|r|m2w64|msys2)-.*"
    r"|.*-(linux|osx|win)-64|(magma-)?cuda\d*|vs20\d\d.*|python(-abi|-app)?|"
    + "|".join(
        "anaconda blas blosc boost brotli bzip2 c-ares ca-certificates cairo cmake conda cpuonly cudatoolkit cudnn "
        "cupti curl dbus expat ffmpeg fontconfig freeglut freetype fribidi gcc gettext giflib git glew glfw3 glib gmp "
        "gnutls graphite2 graphviz gstreamer gxx harfbuzz hdf5 icc-rt icu jasper jbig jpeg krb5 lame lcms2 lz4-c lzo "
        "make mesa mesalib mkl mpc mpfr mpi mpich mpich2 nccl ncurses nettle nodejs nomkl openblas openh264 openjpeg "
        "openmpi openssl osmesa pandoc pango patchelf pcre pcre2 pip pixman pytorch-cuda pytorch-mutex qt qt5 "
        "readline redis sdl2 sip snappy sqlite swig tbb tk unzip vc wheel wincertstore winpty x264 xz yaml zeromq "
        "zlib zstd".split()
    )
)


@dataclass
class Environment:
    names: set[str] = field(default_factory=set)  # What was asked of conda, which PyPI need not have.
    left_out: list[str] = field(default_factory=list)

    def read(self, path: Path) -> list[str]:
        """The lines for pip."""
        lines: list[str] = []
        try:
            document = yaml.safe_load(path.read_bytes())
            if not isinstance(document, dict) or not isinstance(document.get("dependencies"), list):
                raise ValueError("it has no list of dependencies")
            for entry in filter(None, document["dependencies"]):
                if isinstance(entry, str):
                    lines += self._translate(entry)
                elif isinstance(entry, dict) and list(entry) == ["pip"] and isinstance(entry["pip"] or [], list):
                    section = filter(None, entry["pip"] or [])
                    lines += [_from_folder(str(line).strip(), path.absolute().parent) for line in section]
                else:
                    raise ValueError(f"{entry!r} is neither a package nor pip's list")
        except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
            raise UserError(f"Cannot read {path} as a conda environment: {error}") from error
        return lines

    def _translate(self, spec: str) -> list[str]:
        """A spec is `[channel::]name=version=build`, or has spaces or comparisons in place of the first sign."""
        tight = re.sub(r"\s*([<>=!~,|]+)\s*", r"\1", spec.rpartition("::")[2].strip())
        found = re.fullmatch(r"([\w.-]+)(?:\[.*\])?(?:=(?!=)| +)?(.*?)(?:(?<=[\w*])[= ]([\w.*+]+))?", tight)
        if not found:
            raise ValueError(f"{spec!r} is not a package")
        name, version, build = canonicalize_name(found[1]), found[2], found[3]
        # An export gives each build, and those of Python packages name their Python, as in py36_0 or pyhd3eb1b0_0.
        is_other_build = build and "py" not in build and "*" not in build
        if name not in _PYPI_NAMES and (is_other_build or _NOT_FOR_PIP.fullmatch(name)):
            self.left_out.append(found[1])
            return []
        self.names.add(on_pypi := _PYPI_NAMES.get(name, name))
        return [on_pypi + _specifier(version)]


def _specifier(version: str) -> str:
    """A bare 1.14 means any 1.14.x. pip has no form for alternatives, or for some of conda's versions."""
    try:
        return str(SpecifierSet(f"=={version.rstrip('.*')}.*" if version[:1].isdigit() else version))
    except InvalidSpecifier:
        return f"=={version}" if re.fullmatch(r"[\d.]+(a|b|rc|post|dev)\d+", version) else ""


def _from_folder(line: str, folder: Path) -> str:
    """conda runs pip in the file's folder."""
    found = re.fullmatch(r"(-[rcef]|--(?:requirement|constraint|editable|find-links))?[ =]*(?:file:(?!//))?(.+)", line)
    if not found or not (found[1] or found[2].startswith(".") or found[2].endswith((".whl", ".tar.gz"))):
        return line
    if not (folder / found[2].partition("[")[0]).exists():
        return line
    return f"{found[1]} {shlex.quote(str(folder / found[2]))}" if found[1] else str(folder / found[2])
