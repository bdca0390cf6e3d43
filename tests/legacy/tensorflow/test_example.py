from tests.helpers import ROOT, run


def test_the_example_trains_saves_and_loads(tmp_path):
    output = run("-m", "baselines_compat", ROOT / "examples" / "own_tensorflow" / "ppo2_own_layers.py", cwd=tmp_path)
    assert "Mean return" in output and "deprecated" not in output and (tmp_path / "own_network.zip").exists()
