import os

import pytest

from baselines_compat.logs import logger
from tests.support import find_mpi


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
