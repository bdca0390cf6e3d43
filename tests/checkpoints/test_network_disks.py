"""What a network file system does differently."""

import errno
import os
import time
import types

from baselines_compat.checkpoints import folder_lock, rescue
from baselines_compat.checkpoints.folder_lock import FolderLock
from baselines_compat.checkpoints.store import Checkpoints
from baselines_compat.parallel.world import World


def test_files_that_nfs_keeps_while_they_are_open_end_no_job(tmp_path, monkeypatch):
    def unlink(path, really=os.unlink, **options):
        if os.path.basename(path).startswith(".nfs"):
            raise OSError(errno.EBUSY, "Device or resource busy")
        really(path, **options)

    def save(steps):
        checkpoints.save(types.SimpleNamespace(steps=steps, envs={}, shared={}), [])

    checkpoints = Checkpoints(tmp_path, range(1), World(), "--flag")
    save(1)
    for folder in ("000000000001", "000000000003", "replay"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / ".nfs0001").touch()
    with monkeypatch.context() as while_open:
        while_open.setattr(os, "unlink", unlink)
        save(2)
        save(3)
    assert os.listdir(tmp_path / "000000000001") == [".nfs0001"]
    save(4)
    assert sorted(os.listdir(tmp_path)) == ["000000000003", "000000000004", "replay"]
    assert not os.listdir(tmp_path / "replay")


def test_an_owner_is_known_to_live_whatever_the_servers_clock_says(tmp_path, monkeypatch):
    monkeypatch.setattr(folder_lock, "_HEARTBEAT_SECONDS", 0.4)
    live, dead = FolderLock(tmp_path / "live", "--flag"), FolderLock(tmp_path / "dead", "--flag")
    left = (tmp_path / "dead/.lock").read_text()
    dead.release()
    (tmp_path / "dead/.lock").write_text(left)
    for skew in (-3600, 3600):
        clock = types.SimpleNamespace(**vars(time) | {"time": lambda skew=skew: time.time() + skew})
        monkeypatch.setattr(folder_lock, "time", clock)
        assert folder_lock.live_owners([tmp_path / "live", tmp_path / "dead"]) == {tmp_path / "live": live.owner}


def test_between_checkpoints_the_folder_is_looked_at_by_the_clock_and_not_by_the_steps(tmp_path, monkeypatch):
    now = [0]
    monkeypatch.setattr(rescue, "time", types.SimpleNamespace(monotonic=lambda: now[0]))
    watch = rescue.FolderWatch(tmp_path / "run", (held := FolderLock(tmp_path / "run", "--flag")).owner, "--flag")
    assert not watch.is_lost(World())
    (tmp_path / "run").rename(tmp_path / "moved")
    assert not watch.is_lost(World())
    now[0] = 10
    assert watch.is_lost(World()) and watch.check().new_folder == tmp_path / "moved"
    held.release()
