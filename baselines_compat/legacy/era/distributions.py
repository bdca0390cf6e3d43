"""The parts of setuptools' `pkg_resources` that old projects use, on `importlib`."""

import importlib
import os
from importlib import metadata
from pathlib import Path
from typing import BinaryIO, NamedTuple

from packaging.requirements import Requirement
from packaging.version import Version

parse_version = Version
DistributionNotFound = metadata.PackageNotFoundError
_SERVED = ("gym", "stable_baselines", "baselines")


class Distribution(NamedTuple):
    project_name: str
    version: str

    @property
    def key(self) -> str:
        return self.project_name.lower()

    @property
    def parsed_version(self) -> Version:
        return Version(self.version)


def get_distribution(dist: str) -> Distribution:
    wanted = Requirement(dist)
    module = wanted.name.replace("-", "_")
    version = importlib.import_module(module).__version__ if module in _SERVED else metadata.version(wanted.name)
    if not wanted.specifier.contains(version, prereleases=True):
        raise DistributionNotFound(dist)
    return Distribution(wanted.name, version)


def require(*requirements: str) -> list[Distribution]:
    return [get_distribution(each) for each in requirements]


def iter_entry_points(group: str, name: str | None = None) -> list[metadata.EntryPoint]:
    return [point for point in metadata.entry_points(group=group) if name in (None, point.name)]


def resource_filename(module: str, resource_name: str) -> str:
    return str(Path(str(importlib.import_module(module).__file__)).parent / resource_name)


def resource_string(module: str, resource_name: str) -> bytes:
    return Path(resource_filename(module, resource_name)).read_bytes()


def resource_stream(module: str, resource_name: str) -> BinaryIO:
    return open(resource_filename(module, resource_name), "rb")


def resource_exists(module: str, resource_name: str) -> bool:
    return os.path.exists(resource_filename(module, resource_name))


def resource_isdir(module: str, resource_name: str) -> bool:
    return os.path.isdir(resource_filename(module, resource_name))


def resource_listdir(module: str, resource_name: str) -> list[str]:
    return os.listdir(resource_filename(module, resource_name))
