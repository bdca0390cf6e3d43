"""What `pip install --target` puts on the path is installed, whatever the folder's name."""

import pytest

from baselines_compat.support.user_code import installed_package, is_users_file
from tests import helpers

LIBRARY = """
import sys
for turn in range(3):
    pass
is_hooked = 'entries' in sys._getframe().f_code.co_names
"""


@pytest.fixture
def target(tmp_path):
    files = {"library/__init__.py": LIBRARY, "library/data.bin": "", "single.py": ""}
    files["Some_Library-1.0.dist-info/RECORD"] = "".join(f"{name},sha256=x,1\n" for name in files)
    # The user's own, one of them a checkout with what its build has left.
    files |= {
        "mine.py": LIBRARY,
        "library.csv": "",
        "project/__init__.py": "",
        "project.dist-info/top_level.txt": "project",
    }
    for name, text in files.items():
        (tmp_path / "deps" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "deps" / name).write_text(text)
    return tmp_path / "deps"


@pytest.mark.parametrize("entry", ["{}", "{}/", "{}/../deps"])
def test_only_what_the_records_list_is_installed(target, monkeypatch, entry):
    monkeypatch.syspath_prepend(folder := entry.format(target))
    for name, package in {
        "library/__init__.py": "library",
        "library/data.bin": "library",
        "single.py": "single",
    }.items():
        assert installed_package(f"{folder}/{name}") == (str(target), package)
    assert all(is_users_file(f"{folder}/{name}") for name in ("mine.py", "library.csv", "project/__init__.py"))


def test_its_loops_are_no_resume_points(target):
    script = "import library, mine\nprint('hooked:', library.is_hooked, mine.is_hooked)"
    (target.parent / "script.py").write_text(script)
    runner = ["-m", "baselines_compat", "--checkpoint-dir", "state", "script.py"]
    assert "hooked: False True" in helpers.run(
        *runner, cwd=target.parent, env={"PYTHONPATH": f"{helpers.ROOT}:{target}"}
    )
