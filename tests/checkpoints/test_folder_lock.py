"""The lock on a folder, where the file system grants its lock on every node."""

import os
import shutil

import pytest

from baselines_compat.checkpoints import folder_lock
from baselines_compat.checkpoints.folder_lock import FolderLock
from baselines_compat.checkpoints.rescue import FolderWatch
from baselines_compat.support.errors import UserError


@pytest.fixture
def on_node(monkeypatch):
    monkeypatch.setattr(folder_lock.fcntl, "flock", lambda *_: None)
    monkeypatch.setattr(folder_lock, "_HEARTBEAT_SECONDS", 0.01)

    def make(name, folder, silence=60, restarts=0):
        monkeypatch.setattr(folder_lock.socket, "gethostname", lambda: name)
        monkeypatch.setattr(folder_lock, "_SILENCE_SECONDS", silence)
        monkeypatch.setenv("SLURM_JOB_ID", "7")
        monkeypatch.setenv("SLURM_RESTART_COUNT", str(restarts))
        return FolderLock(folder, "--flag")

    return make


def test_a_live_owner_is_named_until_it_ends(on_node, tmp_path, capsys):
    first = on_node("one", tmp_path)
    with pytest.raises(UserError, match=r"in use by process \d+ on one \(job 7\)"):
        on_node("two", tmp_path)
    first.release()
    assert on_node("two", tmp_path).owner.host == "two"


def test_a_killed_owner_is_waited_for(on_node, tmp_path):
    first = on_node("one", tmp_path)
    left = (tmp_path / ".lock").read_text()
    first.release()
    (tmp_path / ".lock").write_text(left)
    second = on_node("two", tmp_path, silence=0.05)
    assert folder_lock.owner_of(tmp_path) == second.owner


def test_a_requeued_job_takes_over_and_a_survivor_learns_of_it(on_node, tmp_path):
    first = on_node("one", tmp_path)
    watch = FolderWatch(tmp_path, first.owner, "--flag")
    assert watch.check() is None
    second = on_node("two", tmp_path, restarts=1)
    assert "taken over by process" in watch.check().cause
    first.release()
    assert folder_lock.owner_of(tmp_path) == second.owner


@pytest.mark.parametrize("copy", [shutil.copy2, os.link])
def test_a_copy_is_free(tmp_path, copy):
    first = FolderLock(tmp_path / "run", "--flag")
    second = FolderLock(shutil.copytree(tmp_path / "run", tmp_path / "copy", copy_function=copy), "--flag")
    assert [folder_lock.owner_of(tmp_path / name) for name in ("run", "copy")] == [first.owner, second.owner]
