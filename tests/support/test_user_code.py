"""Telling the user's files from ours, from Python's and from installed ones."""

import json
import sys
import types

import numpy as np
import pytest

from baselines_compat.support import user_code
from launchers import doctor


@pytest.mark.parametrize("module", [json, np, user_code, doctor, sys])
def test_a_library_is_not_the_users(module):
    assert not user_code.is_users_module(module.__name__)


@pytest.mark.parametrize("name", ["maze.py", "launchers/train.py", "baselines_compat/notes.py"])
def test_a_file_elsewhere_is_the_users_whatever_its_folder_is_called(tmp_path, monkeypatch, name):
    monkeypatch.setitem(sys.modules, "maze", types.SimpleNamespace(__file__=str(tmp_path / name)))
    assert user_code.is_users_module("maze")


@pytest.mark.parametrize("file", ["maze.py", "maze/walls.py"])
def test_an_installed_file_names_its_folder_and_package(file):
    assert user_code.installed_package(f"/usr/dist-packages/{file}") == ("/usr/dist-packages", "maze")
