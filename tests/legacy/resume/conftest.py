import json
import subprocess
from types import SimpleNamespace

import pytest

from tests.helpers import start


@pytest.fixture(scope="session")
def script():
    """Runs `python -m baselines_compat ARGUMENTS` in a folder, with a signal after some steps if one is named."""
    server = start(
        "-m", "tests.legacy.resume.disturb", stdin=subprocess.PIPE, stderr=None, env={"OMP_NUM_THREADS": "1"}
    )

    def run(folder, *arguments, status=0, **options):
        request = {"folder": str(folder), "arguments": list(map(str, arguments)), **options}
        print(json.dumps(request), file=server.stdin, flush=True)
        answer = SimpleNamespace(**json.loads(server.stdout.readline()))
        assert status is None or answer.status == status, answer.out + answer.err
        return answer

    yield run
    server.communicate()
