import re

import pytest

from tests.support import ROOT, run

# Random play gets about 22 on CartPole.
LEAST = {"ppo2_cartpole": 100, "deepq_cartpole": 50, "a2c_breakout": 0}


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "examples").glob("*.py")))
def test_example(name, tmp_path):
    output = run(ROOT / "examples" / f"{name}.py", cwd=tmp_path, env={"PYTHONPATH": ""})
    assert float(re.search(r"Mean return: (\S+)", output)[1]) >= LEAST[name]
