"""A project's own copy of an old library runs, or is refused. It is never replaced in silence."""

import base64
import hashlib
import json
import sys
import types

import pytest

from baselines_compat.legacy.names import own_copies, releases
from tests.helpers import run

SCHEDULES = "class LinearSchedule:\n    is_forked = True\n"


def fork(folder, is_package=True):
    (common := folder / "baselines" / "common").mkdir(parents=True)
    (common / "schedules.py").write_text(SCHEDULES)
    if is_package:
        (common.parent / "__init__.py").touch()
    return common.parent


def test_the_runner_runs_a_copy_unless_told_not_to(tmp_path):
    fork(tmp_path)
    script = "from baselines.common.schedules import LinearSchedule; print(hasattr(LinearSchedule, 'is_forked'))"
    (tmp_path / "train.py").write_text(script)
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts" / "train.py").write_text(script)
    assert run("-m", "baselines_compat", "train.py", cwd=tmp_path) == "True\n"
    assert "on PYTHONPATH" in run("-m", "baselines_compat", "scripts/train.py", cwd=tmp_path, status=1)
    assert run("-m", "baselines_compat", "train.py", cwd=tmp_path, env={"BASELINES_COMPAT": "force"}) == "False\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    """The script is `project/scripts/train.py`, and is run in `work`."""
    for folder in ("project/scripts", "work"):
        (tmp_path / folder).mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    monkeypatch.setitem(sys.modules, "__main__", types.SimpleNamespace(__file__=tmp_path / "project/scripts/train.py"))
    monkeypatch.syspath_prepend(tmp_path / "project/scripts")
    return tmp_path


@pytest.mark.parametrize("place", ["project", "work", "work/baselines", "project/scripts/baselines"])
def test_a_copy_off_the_path_is_refused(project, place):
    fork(project / place)
    with pytest.raises(ImportError, match=f"put {project / place} on PYTHONPATH.*BASELINES_COMPAT=force"):
        own_copies.refuse_overlooked("baselines")


def test_a_bare_folder_is_refused_only_if_it_has_the_librarys_modules(project):
    folder = fork(project / "project/scripts", is_package=False)
    with pytest.raises(ImportError, match="give it an __init__.py"):
        own_copies.refuse_overlooked("baselines")
    (folder / "common" / "schedules.py").rename(folder / "run.py")
    own_copies.refuse_overlooked("baselines")


def test_a_subpackage_of_that_name_is_no_copy(project):
    fork(project / "project")
    (project / "project" / "__init__.py").touch()
    own_copies.refuse_overlooked("baselines")


@pytest.mark.parametrize(
    ("url", "edit", "is_release"),
    [
        (None, "", True),
        ("https://github.com/openai/baselines.git", "", True),
        (None, "# The paper's change.", False),
        ("https://github.com/a-lab/baselines", "", False),
        ("file:///home/a-lab/baselines", "", False),
    ],
)
def test_an_installed_package_is_a_release_by_its_records(tmp_path, url, edit, is_release):
    package = fork(tmp_path)
    digest = base64.urlsafe_b64encode(hashlib.sha256(SCHEDULES.encode()).digest()).decode().rstrip("=")
    (info := tmp_path / "baselines-0.1.6.dist-info").mkdir()
    (info / "RECORD").write_text(f"baselines/__init__.py,,\nbaselines/common/schedules.py,sha256={digest},\n")
    if url:
        (info / "direct_url.json").write_text(json.dumps({"url": url}))
    (package / "common" / "schedules.py").write_text(SCHEDULES + edit)
    assert releases.is_release(str(package / "__init__.py")) == is_release
