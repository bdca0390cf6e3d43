import re

import pytest

from tests.helpers import ROOT, run

# Random play gets about 22 on CartPole, and -1,200 on Pendulum. Breakout's few steps can only match its 1.3.
LEAST = {"ppo2_cartpole": 100, "deepq_cartpole": 50, "a2c_breakout": 0.5, "ppo2_with_callback": -800, "torch_dqn": 0.5}
ARGUMENTS = {"ppo2_with_callback": [60_000], "torch_dqn": [1200]}


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "examples").glob("*.py")))
def test_example(name, tmp_path):
    output = run(ROOT / "examples" / f"{name}.py", *ARGUMENTS.get(name, []), cwd=tmp_path, env={"PYTHONPATH": ""})
    assert float(re.search(r"Mean return: (\S+)", output)[1]) >= LEAST[name]
    if name == "a2c_breakout":
        saved = sorted(path.name for path in tmp_path.glob("breakout/*.zip"))
        assert saved == ["rl_model_1500_steps.zip", "rl_model_3000_steps.zip"]
