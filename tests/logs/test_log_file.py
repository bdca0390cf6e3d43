"""People touch a log while it is being written."""

import os
import shutil
import signal

import pytest

from baselines_compat.logs import whole_file, writers
from baselines_compat.logs.formats import CSVOutputFormat
from baselines_compat.logs.monitor import ResultsWriter
from tests.helpers import rows
from tests.logs.edits import EDITS, save


class Log:
    def __init__(self, folder, kind, start=1.5, append=False):
        folder.mkdir(exist_ok=True)
        self.path = folder / kind
        if kind == "progress.csv":
            self.writer = CSVOutputFormat(self.path, append=append)
        else:
            self.writer = ResultsWriter(self.path, {"t_start": start, "env_id": None}, append=append)

    def write(self, *numbers):
        write = getattr(self.writer, "writekvs", None) or self.writer.write_row
        for number in numbers:
            write({"r": number + 0.125, "l": number, "t": number})
        return self


def numbers(path):
    assert all(float(row["r"]) == int(row["l"]) + 0.125 for row in rows(path))
    return [int(row["l"]) for row in rows(path)]


@pytest.fixture(params=["progress.csv", "0.monitor.csv"])
def log(request, tmp_path, monkeypatch):
    monkeypatch.setattr(whole_file, "_SLOW_LOOK_SECONDS", 1e9)
    monkeypatch.setattr(whole_file, "_MISSING_SECONDS", 0)
    return Log(tmp_path / "logs", request.param).write(1, 2)


@pytest.mark.parametrize("by_rename", [False, True])
@pytest.mark.parametrize("edit", EDITS)
def test_a_stale_save_is_kept_aside_and_costs_no_row(log, edit, by_rename, capsys):
    opened = log.path.read_bytes().decode()
    log.write(3)
    saved = save(log.path, EDITS[edit](opened), by_rename)
    log.write(4)
    (aside,) = log.path.parent.glob("*.edited-*")
    assert numbers(log.path) == [1, 2, 3, 4] and aside.read_bytes() == saved
    assert str(aside) in capsys.readouterr().err


def test_a_slow_file_system_is_looked_at_seldom_and_at_the_end(log, monkeypatch):
    monkeypatch.setattr(whole_file, "_SLOW_LOOK_SECONDS", 0)
    log.write(3)
    save(log.path, "notes\n", by_rename=True)
    log.write(4, 5).writer.close()
    assert numbers(log.path) == [1, 2, 3, 4, 5]


def test_a_deleted_log_comes_back(log):
    log.path.unlink()
    assert numbers(log.write(3).path) == [1, 2, 3]


@pytest.mark.parametrize("fate", ["moved", "deleted", "kept"])
def test_a_new_writer_has_the_name_to_itself_and_the_first_loses_nothing(log, tmp_path, fate):
    folder = log.path.parent
    if fate != "kept":
        folder.rename(tmp_path / "moved") if fate == "moved" else shutil.rmtree(folder)
    second = Log(folder, log.path.name, start=2.5).write(7)
    log.write(3, 4).writer.close()
    second.write(8).writer.close()
    (other,) = {path for path in tmp_path.rglob("*") if path.is_file()} - {log.path}
    assert numbers(log.path) == [7, 8] and numbers(other) == [1, 2, 3, 4]
    assert other.parent.name.startswith({"moved": "moved", "deleted": "logs-rescued", "kept": "logs"}[fate])


def test_a_later_writer_without_rows_does_not_take_the_name(log):
    idle = Log(log.path.parent, log.path.name, start=2.5)
    log.writer.file.buffer.mend()
    assert numbers(log.write(3).path) == [1, 2, 3] and list(log.path.parent.iterdir()) == [log.path]
    idle.write(7)
    (displaced,) = set(log.path.parent.iterdir()) - {log.path}
    assert numbers(log.write(4).path) == [1, 2, 3, 4] and numbers(displaced) == [7]


def test_an_earlier_writer_that_only_closes_leaves_the_name_to_the_later(log):
    later = Log(log.path.parent, log.path.name, start=2.5)
    log.writer.close()
    assert numbers(later.write(7).path) == [7]


def test_a_writer_in_another_process_is_told_from_an_editor(log):
    if not (child := os.fork()):
        writers.job = writers.Job(number=1, start=2.5, ranks=1)
        _other = Log(log.path.parent, log.path.name, start=2.5).write(7, 8, 9)
        os.kill(os.getpid(), signal.SIGSTOP)
        os._exit(0)
    os.waitpid(child, os.WUNTRACED)
    try:
        log.write(3)
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    (displaced,) = log.path.parent.glob("*.displaced-*")
    assert numbers(log.path) == [7, 8, 9] and numbers(displaced) == [1, 2, 3]


@pytest.mark.parametrize("kind", ["progress.csv", "0.monitor.csv"])
def test_writers_that_append_share_a_file(tmp_path, kind):
    first, second = (Log(tmp_path, kind, start, append=True) for start in (1.5, 2.5))
    for number in (1, 3):
        first.write(number)
        second.write(number + 1)
    assert numbers(first.path) == [1, 2, 3, 4] and list(tmp_path.iterdir()) == [first.path]


@pytest.mark.parametrize("slow_seconds", [0, 1e9])
def test_a_folder_that_is_removed_after_the_last_row_is_not_rescued(log, tmp_path, monkeypatch, slow_seconds):
    monkeypatch.setattr(whole_file, "_SLOW_LOOK_SECONDS", slow_seconds)
    shutil.rmtree(log.write(3, 4).path.parent)
    log.writer.close()
    assert not list(tmp_path.iterdir())


def test_a_forked_child_shares_the_log(log):
    if not (child := os.fork()):
        log.write(3)
        os._exit(0)
    os.waitpid(child, 0)
    log.write(4).writer.close()
    assert numbers(log.path) == [1, 2, 3, 4] and list(log.path.parent.iterdir()) == [log.path]


def test_a_log_that_is_renamed_after_its_last_row_is_not_doubled(log):
    renamed = log.path.rename(log.path.with_name("first.monitor.csv"))
    log.writer.close()
    assert list(renamed.parent.iterdir()) == [renamed]
