"""The lines that were written for Colab's machine, here in a real kernel."""

import importlib
import json
import os
import socket
import sys
import sysconfig

import pytest

from baselines_compat.envs import display
from baselines_compat.legacy.notebooks import colab
from baselines_compat.legacy.notebooks.new_packages import NewPackages
from tests.helpers import run
from tests.legacy.notebooks.conftest import write

INSTALLS = """!sudo -H pip3 install -q --force-reinstall 'stable-baselines[mpi]==2.10.2' numpy==1.16.4
!{sys.executable} -m pip install gym==0.15.7
%conda install -y -c conda-forge atari-py=0.2 swig
!pip uninstall -y no-such-package
!apt-get install no-such-package"""
CELLS = f"""%load_ext baselines_compat
--
%tensorflow_version 1.x
import sys
{INSTALLS}
--
%%shell
cd / && python -m pip install baselines
--
import numpy as np, tensorflow as tf
from google.colab import drive, files
from pyvirtualdisplay import Display
try:
    import os
    from google.colab import drive
except ImportError:
    print("not in Colab")
Display(visible=0, size=(1400, 900)).start()
drive.mount("/content/drive")
files.download("old.ipynb")
tf.set_random_seed(0)
print("era", np.float(1), np.uint8([5])[0] * 100, files.upload(), "google.colab" in sys.modules)
--
%tensorflow_version 2.x
!echo chosen $$BASELINES_COMPAT_TENSORFLOW"""


def test_a_kernel_gets_the_era_and_the_installer(tmp_path):
    path = write(tmp_path / "old.ipynb", CELLS)
    run("-m", "jupyter", "execute", "--inplace", path, cwd=tmp_path, env={"PIP_NO_INDEX": "1"})
    outputs = [output for cell in json.loads(path.read_text())["cells"] for output in cell.get("outputs", ())]
    text = "".join("".join(output.get("text", "")) for output in outputs)
    for name in ("stable-baselines", "gym", "atari-py", "baselines", "conda's swig"):
        assert f"Left out {name}:" in text
    for part in ("in place of numpy==1.16.4", "Skipped `pip uninstall", "Skipped `apt-get", "not in Colab", str(path)):
        assert part in text
    assert "era 1.0 500 {} False" in text and "chosen 2" in text


def test_the_rest_of_colab_is_refused_by_name():
    with pytest.raises(ImportError, match="auth needs Colab"):
        exec("".join(colab.redirect(["from google.colab import auth"])))


def test_what_was_just_installed_can_be_imported(tmp_path, monkeypatch):
    (site := tmp_path / "site").mkdir()
    (tmp_path / "just_installed.py").write_text("answer = 42")
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(site))
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "meta_path", [NewPackages(), *sys.meta_path])
    (site / "editable.pth").write_text(str(tmp_path))
    os.utime(site, (1, 1))  # The clock of a file system may be coarse.
    assert importlib.import_module("just_installed").answer == 42


@pytest.mark.skipif(sys.platform != "linux", reason="needs abstract sockets")
def test_a_display_counts_only_with_its_server(monkeypatch):
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setenv("DISPLAY", f":{os.getpid()}.0")
    assert not display.available()
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(f"\0/tmp/.X11-unix/X{os.getpid()}")
        assert display.available()
