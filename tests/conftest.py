import os
import sys

import pytest

from baselines_compat.legacy.era import own
from baselines_compat.logs import logger
from tests.helpers import find_mpi

# A test that imports gym would otherwise begin the era for all the others, and for the commands that they start.
own._LIBRARIES.add("tests")
# pytest-xdist's `__main__` is an `exec`, which could change any module. Every test would get forks for workers.
sys.modules["__main__"].__package__ = "pytest"
# Many tests stop a long training early. Compiling has tests of its own.
os.environ.setdefault("BASELINES_COMPAT_COMPILE", "never")


@pytest.fixture(params=["openmpi", "mpich"])
def mpi(request):
    return find_mpi(request.param)


@pytest.fixture(autouse=True)
def _fresh_logger():
    yield
    logger.reset()


@pytest.fixture
def every_game():
    return bool(os.environ.get("ALL_GAMES"))
