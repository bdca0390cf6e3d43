"""numpy's old rules for the type of a result, with the compiled operators and with their twin in Python."""

import importlib.util
from pathlib import Path

import pytest

from tests.helpers import ROOT, need, run

HERE = Path(__file__).parent
LIBRARY = """
import numpy as np
def times(a, b):
    return a * b
"""
SCRIPT = """
import sys
import numpy as np
from numpy import subtract
if sys.argv[1] == "python":
    sys.modules["baselines_compat.legacy.era._operators"] = None
import gym, cloudpickle, library, runpy

ram = np.array([5, 200], np.uint8)
score = ram[1]
score += 100
assert (score, ram[0] * 100, subtract(ram[0], 6), sum(ram), ram[1] * 256**9) == (300, 500, -1, 205, 200 * 256**9)
assert (ram * 256).tolist() == [1280, 51200] and (np.sqrt(2) * np.ones(1, "f")).dtype == "f"
assert np.clip(ram[0], a_min=0, a_max=9) - ram[1] == -195
assert [0] * ram[0] == [0] * 5 and np.add.reduce(ram) == 205 and isinstance(np.add, np.ufunc)
assert cloudpickle.loads(cloudpickle.dumps(lambda byte: subtract(byte, 6)))(ram[0]) == -1
assert library.times(np.uint8(2), 100).dtype == ("int64" if np.__version__ < "2" else "uint8")
runpy.run_path(sys.argv[2])["main"](int(sys.argv[3]))
"""


@pytest.mark.parametrize("operators", ["compiled", "python"])
def test_own_code_computes_what_numpy_1_did(operators, tmp_path):
    need(operators == "python" or importlib.util.find_spec("baselines_compat.legacy.era._operators"), "a compiler")
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages" / "library.py").write_text(LIBRARY)
    (tmp_path / "old.py").write_text(f"import baselines_compat\n{SCRIPT}")
    expected = (HERE / "arithmetic.expected").read_text().splitlines()
    env = {"PYTHONPATH": f"{ROOT}:{tmp_path / 'site-packages'}"}
    printed = run("old.py", operators, HERE / "arithmetic.py", len(expected), cwd=tmp_path, env=env).splitlines()
    # What failed then may work now.
    pairs = zip(expected, printed, strict=True)
    assert [(then, now) for then, now in pairs if then != now and not then.endswith("fails")] == []
