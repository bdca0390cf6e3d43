"""A save leaves a file as a plain write would, and is whole or absent."""

import os
import tempfile
from pathlib import Path

import pytest
from stable_baselines import A2C
from stable_baselines.common import make_vec_env
from stable_baselines.common.vec_env import VecNormalize

from baselines_compat.legacy.baselines import variables
from baselines_compat.legacy.common.misc import relatively_safe_pickle_dump
from baselines_compat.support import files

NOBODY = 65534


def mode_of(path):
    return path.stat().st_mode & 0o777


@pytest.fixture(scope="module")
def savers():
    env = VecNormalize(make_vec_env("CartPole-v1"))
    model = A2C("MlpPolicy", env)
    return model.save, env.save, lambda path: variables.save(model, path), lambda p: relatively_safe_pickle_dump(1, p)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_a_save_goes_through_links_and_keeps_the_mode(tmp_path, savers, link):
    for number, save in enumerate(savers):
        real, name = tmp_path / f"real{number}.zip", tmp_path / f"link{number}.zip"
        real.write_bytes(b"old" * 10**5)
        real.chmod(0o640)
        link(real, name)
        save(name)
        assert name.samefile(real) and b"oldold" not in real.read_bytes() and mode_of(real) == 0o640
    assert A2C.load(tmp_path / "real0.zip").n_steps == 5 and len(os.listdir(tmp_path)) == 2 * len(savers)


def test_a_private_file_is_private_while_it_is_written_and_a_new_one_follows_the_umask(tmp_path):
    path, plain = tmp_path / ("long" * 60), tmp_path / "plain"
    plain.touch()
    with files.replacing(path) as file:
        file.write(b"first")
    assert mode_of(path) == mode_of(plain)
    group = NOBODY if os.geteuid() == 0 else max([os.getegid(), *os.getgroups()])
    os.chown(path, -1, group)
    path.chmod(0o640)
    with files.replacing(path) as file:
        assert os.fstat(file.fileno()).st_mode & 0o077 == 0
    assert (mode_of(path), path.stat().st_gid, path.read_bytes()) == (0o640, group, b"")


def test_an_error_leaves_a_file_with_two_names_whole(tmp_path):
    (path := tmp_path / "one").write_text("old")
    os.link(path, tmp_path / "two")
    with pytest.raises(KeyError), files.output(path, "w") as file:
        file.write("new")
        raise KeyError
    assert path.read_text() == "old"


def test_a_runs_own_file_leaves_copies_of_the_folder_alone(tmp_path):
    (original := tmp_path / "original").write_text("old")
    os.link(original, tmp_path / "hard")
    os.symlink(original, tmp_path / "soft")
    for name in ("hard", "soft"):
        with files.replacing(tmp_path / name, "w", follow_symlinks=False) as file:
            file.write("new")
        assert ((tmp_path / name).read_text(), original.read_text()) == ("new", "old")


def test_the_files_permission_decides_and_not_the_folders():
    user = os.getuid()
    os.setresuid(user or NOBODY, user or NOBODY, user)  # Root may write anything.
    try:
        with tempfile.TemporaryDirectory(dir="/tmp") as folder:
            (path := Path(folder, "kept")).write_text("old")
            path.chmod(0o444)
            for write in (files.output, files.replacing):
                with pytest.raises(PermissionError, match="kept"), write(path):
                    pass
            assert path.read_text() == "old"
            path.chmod(0o644)
            os.chmod(folder, 0o555)
            with files.output(path, "w") as file:
                file.write("né")
            assert path.read_bytes() == "né".encode()
    finally:
        os.setresuid(user, user, user)
