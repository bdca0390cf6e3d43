"""What old projects need once they are installed."""

import pytest

from baselines_compat.legacy.era import own
from tests.helpers import ROOT, run
from tests.legacy.era.test_era import install

LIBRARY = """
import pkg_resources
from pkg_resources import get_distribution, parse_version

assert parse_version(get_distribution("gym").version) >= parse_version("0.15")
assert pkg_resources.resource_string("library", "data.txt") == b"data"
assert pkg_resources.resource_stream("library", "data.txt").read() == b"data"
assert "data.txt" in pkg_resources.resource_listdir("library", "") and pkg_resources.resource_isdir("library", "")
assert not pkg_resources.resource_exists("library", "other.txt")
try:
    get_distribution("no-such-project")
except pkg_resources.DistributionNotFound:
    print(get_distribution("numpy>=1").version)
"""
SCRIPT = """
import numpy as np, library, tensorflow as tf
assert [kind().itemsize for kind in np.sctypes["int"]] == [1, 2, 4, 8] and np.typeDict["float32"] is np.float32
tf.app.flags.DEFINE_integer("size", 1, "")
print(np.__version__, np.empty(1, dtype=np.integer).dtype, np.zeros(1, np.floating).dtype, np.ones(1, "f4").dtype)
print(tf.app.flags.FLAGS.__dict__["__flags"]["size"])
"""


@pytest.mark.parametrize(
    ("requirement", "generator", "installer", "is_old"),
    [
        ("tensorflow (>=1.13) ; extra == 'tf'", "bdist_wheel (0.34.2)", None, True),
        ("tensorflow", "bdist_wheel (0.43.0)", None, False),
        ("numpy", "bdist_wheel (0.29.0)", None, True),
        ("numpy", "setuptools (84.2.1)", "pip", False),
        ("six", "bdist_wheel (0.34.2)", "pip", False),
        ("tensorflow", "setuptools (84.2.1)", "pip", True),
        ("tensorflow", "setuptools (84.2.1)", "conda", False),
    ],
)
def test_a_project_with_no_pins_is_old_by_its_origin(requirement, generator, installer, is_old, tmp_path):
    install(tmp_path, "project", [requirement])
    info = next(tmp_path.glob("*.dist-info"))
    (info / "WHEEL").write_text(f"Generator: {generator}\n")
    if installer:
        (info / "direct_url.json").write_text("{}")
        (info / "INSTALLER").write_text(f"{installer}\n")
    assert own._old_packages(str(tmp_path)) == ({"project"} if is_old else set())


def test_pkg_resources_abstract_dtypes_and_the_flags_own_dict(tmp_path):
    install(folder := tmp_path / "site-packages", "library", [], LIBRARY)
    (folder / "data.txt").write_text("data")
    (tmp_path / "main.py").write_text(SCRIPT)
    env = {"PYTHONPATH": f"{ROOT}:{folder}", "PYTHONWARNINGS": "ignore"}
    found, version, *rest = run("-m", "baselines_compat", "main.py", "--size=3", cwd=tmp_path, env=env).split()
    assert (found, rest) == (version, ["int64", "float64", "float32", "3"])


LAZY = """
import importlib.util, sys
from baselines_compat.legacy import runner

runner.activate()
spec = importlib.util.find_spec("numpy")
spec.loader = importlib.util.LazyLoader(spec.loader)
spec.loader.exec_module(sys.modules.setdefault("numpy", importlib.util.module_from_spec(spec)))
print(sys.modules["numpy"].byte.__name__)
import numpy as np
print(np.float(1), np.uint8(5) * 100)
"""


def test_a_library_may_load_numpy_lazily():
    assert run("-c", LAZY).split() == ["int8", "1.0", "500"]
