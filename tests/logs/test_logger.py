import csv
import json

import numpy as np

from baselines_compat.logs import logger


def test_late_columns_and_awkward_text_survive(tmp_path):
    logger.configure(tmp_path, ["csv", "json"])
    awkward = 'a,"b"\nc'
    logger.logkvs({"steps": 1, awkward: awkward})
    logger.dumpkvs()
    for value in (1, 2):
        logger.logkv_mean("loss", np.float32(value))
    logger.dumpkvs()
    with open(tmp_path / "progress.csv", newline="") as file:
        assert list(csv.reader(file)) == [["steps", awkward, "loss"], ["1", awkward, ""], ["", "", "1.5"]]
    assert json.loads((tmp_path / "progress.json").read_text().splitlines()[1]) == {"loss": 1.5}


def test_levels(tmp_path):
    logger.configure(tmp_path, ["log"])
    logger.debug("hidden")
    logger.warn("shown", 1)
    assert (tmp_path / "log.txt").read_text().splitlines()[1:] == ["shown 1"]
