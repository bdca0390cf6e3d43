import os
import shutil

import pytest
from tensorboard.summary.writer import event_file_writer

from baselines_compat.legacy.common.log_files import read_tb
from baselines_compat.logs import logger
from baselines_compat.logs.tensorboard import TensorBoardOutputFormat


def test_a_tracker_that_comes_after_the_import_sees_the_folder_and_the_events(tmp_path, monkeypatch):
    seen = []

    class Watched(event_file_writer.EventFileWriter):
        def add_event(self, event):
            seen.extend((self.get_logdir(), value.tag, value.simple_value) for value in event.summary.value)
            super().add_event(event)

    monkeypatch.setattr(event_file_writer, "EventFileWriter", Watched)
    logger.configure(tmp_path, ["tensorboard"])
    logger.logkv("loss", 0.5)
    logger.dumpkvs()
    assert seen == [(str(tmp_path / "tb"), "loss", 0.5)]
    assert read_tb(tmp_path / "tb")["loss"].tolist() == [0.5]


def test_events_follow_a_moved_folder_and_outlive_a_deleted_one(tmp_path):
    board = TensorBoardOutputFormat(tmp_path / "first")
    board.writekvs({"loss": 1})
    moved = (tmp_path / "first").rename(tmp_path / "moved")
    board.writekvs({"loss": 2})
    assert read_tb(moved)["loss"].tolist() == [1, 2]
    shutil.rmtree(moved)
    board.writekvs({"loss": 3})
    board.close()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_logs_too(tmp_path):
    board = TensorBoardOutputFormat(tmp_path)
    if not (child := os.fork()):
        board.writekvs({"loss": 1})
        os._exit(0)
    os.waitpid(child, 0)
    board.close()
    assert read_tb(tmp_path)["loss"].tolist() == [1]
