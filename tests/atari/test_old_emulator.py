"""The old ids' random stream and ROMs. `tests/probes/atari_stream.py` compares them with the old stack."""

import json
import pickle
import shutil

import ale_py
import numpy as np
import pytest

from baselines_compat import cmd_util, envs
from baselines_compat.atari import AtariEnv, Protocol, make_pipeline, old_emulator, roms, saved_state
from baselines_compat.legacy.gym import atari_py
from baselines_compat.legacy.model_files import training_env
from baselines_compat.support import notices
from baselines_compat.support.errors import UserError
from tests.helpers import run


@pytest.fixture
def other_dump(tmp_path, monkeypatch):
    """A folder whose Pong differs in a byte that is never used."""
    (folder := tmp_path / "roms").mkdir()
    data = bytearray(open(roms.shipped("pong"), "rb").read())  # noqa: SIM115
    data[-1] ^= 1
    (folder / "pong.bin").write_bytes(data)
    monkeypatch.setenv(roms.VARIABLE, str(folder))
    monkeypatch.setattr(notices, "_said", set())
    return folder


def test_the_colours_are_those_of_ale_py(tmp_path):
    # This program gives each scan line the next background colour. Enduro's rules press no switch at a reset.
    program = bytes.fromhex("a902 8500 8502 8502 8502 a900 8500 8501 a200 8502 8a 0a 8509 e8 d0f7 4c00f0")
    (tmp_path / "enduro.bin").write_bytes(program.ljust(4092, b"\0") + bytes.fromhex("00f0 00f0"))
    ale = ale_py.ALEInterface()
    ale.loadROM(str(tmp_path / "enduro.bin"))
    assert len(np.unique(ale.getScreen())) == 128
    assert np.array_equal(old_emulator.NTSC[ale.getScreen()], ale.getScreenRGB())


def test_a_stream_is_advanced_as_the_emulator_does():
    env, rng = AtariEnv("pong", seed=1), np.random.default_rng(0)
    for frames in rng.integers(400, size=8).tolist():
        before = saved_state.env_stream(env.clone_full_state().tobytes())
        for _ in range(frames):
            env.emulator.act(0)
        assert saved_state.advanced(before, 2 * frames) == saved_state.env_stream(env.clone_full_state().tobytes())


def test_another_layout_is_refused(monkeypatch):
    full_state = old_emulator.OldEmulator._full_state
    monkeypatch.setattr(old_emulator.OldEmulator, "_full_state", lambda self: full_state(self) + bytes(4))
    with pytest.raises(UserError, match="unknown way"):
        AtariEnv("pong")
    AtariEnv("pong", gymnasium_seeding=True).reset()


def test_the_folder_serves_only_the_old_ids(other_dump, capsys):
    old, today = envs.make("PongNoFrameskip-v4"), envs.make("ALE/Pong-v5")
    assert old.unwrapped.game_path == atari_py.get_game_path("pong") == str(other_dump / "pong.bin")
    assert today.unwrapped.rom == roms.OLD_DUMPS["pong"] != old.unwrapped.rom == training_env.describe(old).rom
    said = capsys.readouterr().err
    assert "Pong runs on another dump" in said and "does not apply to ALE/ ids" in said
    atari_py.ALEInterface().loadROM(atari_py.get_game_path("pong"))


def test_a_folder_that_lacks_a_game_is_refused(other_dump, monkeypatch):
    (other_dump / "boxing.bin").write_text("404")
    for game, cause in [("Qbert", "has no qbert.bin"), ("Boxing", "no ROM")]:
        with pytest.raises(UserError, match=cause):
            cmd_util.make_atari(f"{game}NoFrameskip-v4")
    assert all(roms.for_old_id(game) == roms.shipped(game) for game in ("surround", "defender"))
    monkeypatch.setenv(roms.VARIABLE, str(other_dump / "pong.bin"))
    with pytest.raises(UserError, match="no folder"):
        envs.make("Pong-v4")


def test_a_game_does_not_go_on_on_another_dump(other_dump, monkeypatch):
    env = make_pipeline("PongNoFrameskip-v4", Protocol(), 0).unwrapped
    env.reset()
    state, pickled = env.state_dict(), pickle.dumps(env)
    monkeypatch.delenv(roms.VARIABLE)
    for restore in (lambda: AtariEnv("pong").load_state_dict(state), lambda: pickle.loads(pickled)):
        with pytest.raises(UserError, match=f"saved on the dump {env.rom}"):
            restore()


def test_a_game_that_began_with_two_streams_goes_on():
    """Earlier releases reset as ale-py does, and their checkpoints say nothing of streams or dumps."""
    earlier = AtariEnv("seaquest", frameskip=1, repeat_action_probability=0.25, gymnasium_seeding=True, seed=3)
    earlier.reset()
    for action in np.random.default_rng(0).integers(18, size=300):
        earlier.step(action)
    state = {name: value for name, value in earlier.state_dict().items() if name not in ("rom", "has_two_streams")}
    for _ in range(2):
        resumed = AtariEnv("seaquest", frameskip=1, repeat_action_probability=0.25)
        resumed.load_state_dict(state)
        assert np.array_equal(resumed.clone_full_state(), earlier.clone_full_state())
        state = resumed.state_dict()


def test_a_run_records_its_dump(other_dump, tmp_path, monkeypatch):
    job = ["-m", "launchers.run_atari", "--env", "PongNoFrameskip-v4", "--num-envs", 1, "--workers", 0, "--n-steps", 8]
    job += ["--nminibatches", 1, "--max-steps", 20, "--log-dir", tmp_path / "run"]
    run(*job, "--num-timesteps", 8)
    digest = roms.digest(str(other_dump / "pong.bin"))
    assert any(digest in json.dumps(json.loads(path.read_text())) for path in tmp_path.glob("run/*.json"))
    shutil.copy(roms.shipped("pong"), other_dump)
    assert f"was {digest}, and is now 60e0ea3c" in run(*job, "--num-timesteps", 16, status=2)
    assert f"learnt pong on the dump {digest}" in run("-m", "launchers.evaluate", tmp_path / "run", "--episodes", 1)
