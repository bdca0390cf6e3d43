from launchers.__main__ import TOOLS
from tests.helpers import ROOT, run


def test_the_command_lists_every_tool_and_starts_one():
    mains = {path.stem for path in (ROOT / "launchers").glob("[!_]*.py") if '== "__main__"' in path.read_text()}
    mains |= {path.parent.name for path in (ROOT / "launchers").glob("*/__main__.py")}
    listing = run("-m", "launchers")
    assert mains == TOOLS.keys() - {"run"} and all(f"python -m launchers.{name}" in listing for name in mains)
    assert "--job-name=atari" in run("-m", "launchers", "slurm", "--script", "atari")
    assert "no tool 'swoop'" in run("-m", "launchers", "swoop", status=2)
