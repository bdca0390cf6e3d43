"""A worker that is a fork has the script's open logs too, whether it writes to them or not."""

import csv
import multiprocessing

import pytest

from baselines_compat.logs.formats import CSVOutputFormat
from tests.legacy.resume.loops.scripts import COMMAND
from tests.legacy.resume.loops.test_own_workers import script, write

BODY = """
from baselines import logger

def serve(remote, log):
    while True:
        turn = remote.recv()
        if turn >= WRITES_FROM:
            log.logkv("turn", -turn), log.dumpkvs()
        remote.send(log.get_dir())

def step(turn):
    logger.logkv("turn", turn), logger.dumpkvs()
    remote.send(turn)
    return remote.recv()

logger.configure("logs", ["csv", "json"])
if HAS_ROW:
    logger.logkv("turn", "first"), logger.dumpkvs()
remote, end = multiprocessing.Pipe()
worker = multiprocessing.get_context("fork").Process(target=serve, args=(end, logger.get_current()), daemon=True)
worker.start()
train(step, [worker])
"""


@pytest.mark.parametrize(("has_row", "writes_from"), [(True, 30), (True, 12), (False, 0)])
def test_a_forks_checkpoint_leaves_the_log_to_its_parent(tmp_path, has_row, writes_from):
    body = BODY.replace("WRITES_FROM", str(writes_from)).replace("HAS_ROW", str(has_row))
    script(write(tmp_path / "calm", body), "old.py")
    folder = write(tmp_path / "troubled", body)
    runs = [script(folder, *COMMAND, env={"AT": at, "STOP": "TERM"}, status=143) for at in ("7", "19")]
    runs.append(script(folder, *COMMAND))
    calm, troubled = (
        {log.name: log.read_text() for log in tmp_path.glob(f"{run}/logs/*")} for run in ("calm", "troubled")
    )
    assert troubled == calm and "29" in calm["progress.csv"]
    assert not any("progress" in run.err for run in runs)


def test_a_fork_and_its_parent_may_each_add_columns(tmp_path):
    def write_in_fork():
        turns.wait(), turns.wait()
        table.writekvs({"c": 3})
        turns.wait(), turns.wait()
        table.writekvs({"a": 6})

    table, forks = CSVOutputFormat(tmp_path / "progress.csv"), multiprocessing.get_context("fork")
    table.writekvs({"a": 1})
    turns = forks.Barrier(2, timeout=60)
    (fork := forks.Process(target=write_in_fork)).start()
    for row in ({"b": 2}, {"c": 4, "d": 5}):
        turns.wait()
        table.writekvs(row)
        turns.wait()
    fork.join(), table.close()
    with open(tmp_path / "progress.csv") as file:
        rows = [{key: int(cell) for key, cell in row.items() if cell} for row in csv.DictReader(file)]
    assert rows == [{"a": 1}, {"b": 2}, {"c": 3}, {"c": 4, "d": 5}, {"a": 6}]
