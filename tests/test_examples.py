import re

import pytest

from tests.helpers import ROOT, run

# Random play gets about 22 on CartPole, and -1,200 on Pendulum.
LEAST = {"ppo2_cartpole": 100, "deepq_cartpole": 50, "a2c_breakout": 0, "ppo2_with_callback": -800}
ARGUMENTS = {"ppo2_with_callback": [60_000]}


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "examples").glob("*.py")))
def test_example(name, tmp_path):
    output = run(ROOT / "examples" / f"{name}.py", *ARGUMENTS.get(name, []), cwd=tmp_path, env={"PYTHONPATH": ""})
    assert float(re.search(r"Mean return: (\S+)", output)[1]) >= LEAST[name]
