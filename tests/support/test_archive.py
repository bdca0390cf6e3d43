"""The limit on what a zip may unpack to, here lowered, never strands a file of ours."""

import numpy as np
import pytest
from stable_baselines import PPO2

from baselines_compat.support import archive
from baselines_compat.support.errors import UserError


@pytest.fixture(autouse=True)
def low_limit(monkeypatch):
    monkeypatch.setattr(archive, "MAX_BYTES", 1000)


def test_a_checkpoint_over_the_limit_is_read_again(tmp_path):
    archive.write(tmp_path / "it.zip", "checkpoint", 1, {"zeros": np.zeros(1000)})
    assert archive.read(tmp_path / "it.zip", "checkpoint", 1)["zeros"].shape == (1000,)


def test_a_model_over_the_limit_is_read_again(tmp_path):
    model = PPO2("MlpPolicy", "CartPole-v1")
    model.save(tmp_path / "model.zip")
    np.testing.assert_equal(dict(PPO2.load(tmp_path / "model.zip").get_parameters()), dict(model.get_parameters()))


def test_a_compressed_file_or_a_pickle_over_the_limit_is_refused(tmp_path):
    np.savez_compressed(tmp_path / "packed.npz", np.zeros(1000))
    (tmp_path / "large.pkl").write_bytes(bytes(1001))
    for name, cause in {"packed.npz": "unpacks to", "large.pkl": "larger than the limit"}.items():
        with pytest.raises(UserError, match=cause):
            PPO2.load(tmp_path / name)
