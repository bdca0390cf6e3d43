"""`python -m launchers.install` with the real pip and local wheels, and what doctor says where plain pip was used."""

import hashlib
import os
import subprocess
import sys
import zipfile

import packaging
import pip
import pytest
import yaml

import baselines_compat
import launchers
from baselines_compat.support.errors import UserError
from launchers.install import conda, environment

INSTALLED = {
    "baselines-compat": ("1.0", ["torch>=2", "numpy", "tensorflow>=2; extra == 'tensorflow'"]),
    "torch": ("2.9.0+cpu", ["setuptools>=70", "six"]),
    "numpy": ("2.0", []),
    "setuptools": ("84.0", []),
    "six": ("1.17", []),
}
WHEELS = {
    "project-1.0": ["gym[atari]~=0.15.3", "torch==1.3.1", "tensorflow<2", "maze[big]<2", "sphinx; extra == 'docs'"],
    "maze-1.0": ["gym", "opencv-python", "tiles; extra == 'big'", "project"],
    "maze-2.0": [],
    "tiles-1.0": ["numpy<1.17"],
    "tiles-2.0": ["numpy<1.17"],
    "walls-1.0": ["tiles>=2", "setuptools<50"],
    "setuptools-40.0": [],
    "setuptools-80.0": [],
    "six-1.12": [],
    "torch-3.0.0": [],
    "torchvision-0.4.0": ["torch==1.3.1"],
    "torchvision-0.9.0": ["torch==2.9.0"],
    "torchvision-1.0.0": ["torch==3.0.0"],
}


def metadata(name, version, requires):
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {line}" for line in requires)]
    return "\n".join(["Metadata-Version: 2.1", "Provides-Extra: big", *lines])


def put(folder, name, version, requires=()):
    (info := folder / f"{name.replace('-', '_')}-{version}.dist-info").mkdir()
    (info / "METADATA").write_text(metadata(name, version, requires))
    (info / "RECORD").write_text(f"{info.name}/METADATA,,\n{info.name}/RECORD,,\n")


def wheel(folder, release, requires, code=""):
    name, version = release.split("-")
    with zipfile.ZipFile(folder / f"{release}-py3-none-any.whl", "w") as file:
        file.writestr(f"{name}.py", code)
        file.writestr(f"{release}.dist-info/METADATA", metadata(name, version, requires))
        file.writestr(f"{release}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        file.writestr(f"{release}.dist-info/RECORD", f"{name}.py,,")


@pytest.fixture
def install(tmp_path):
    """Installs into an environment that has INSTALLED. Returns the output, and the releases that are new."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    (site,) = tmp_path.glob("env/lib/*/site-packages")
    for name, (version, requires) in INSTALLED.items():
        put(site, name, version, requires)
    for package in (packaging, pip, yaml, launchers, baselines_compat):
        (site / package.__name__).symlink_to(package.__path__[0])
    (tmp_path / "wheels").mkdir()
    for release, requires in WHEELS.items():
        wheel(tmp_path / "wheels", release, requires, "raise RuntimeError('built for CUDA')" * ("vision" in release))
    before = {path.stem for path in site.glob("*.dist-info")}

    def run(*arguments, status=0):
        env = {"PATH": os.environ["PATH"], "PIP_CONFIG_FILE": os.devnull, "WHEELS": str(tmp_path / "wheels")}
        command = ["env/bin/python", "-m", "launchers.install", "--no-index", *arguments]
        done = subprocess.run(command, cwd=tmp_path, env=env, text=True, capture_output=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr, {path.stem for path in site.glob("*.dist-info")} - before

    return run


def test_files_are_read_as_pip_reads_them_and_what_we_serve_or_need_is_left_out(install, tmp_path):
    (tmp_path / "lists").mkdir()
    (tmp_path / "lists/bounds.txt").write_text("tiles<2\nnumpy==1.16\ntorchvision<1")
    lines = [
        "-f ${WHEELS}",
        "-c bounds.txt",
        "maze",
        "project",
        "./gone-1-py3-none-any.whl; python_version < '3'",
        "six==1.12",
    ]
    lines += ["-e git+file:///github.com/openai/baselines.git@v1#egg=baselines", "git+file:///github.com/openai/gym@v1"]
    (tmp_path / "lists/all.txt").write_text("\r\n".join(lines), encoding="utf-16")
    said, new = install("-r", "lists/all.txt", "setuptools<81")
    assert new == {"project-1.0", "maze-1.0", "tiles-1.0", "setuptools-80.0"}
    assert all(f"Left out {name}:" in said for name in ("gym", "baselines", "tensorflow", "opencv-python"))
    assert all(f"in place of {pin}" in said for pin in ("torch==1.3.1", "numpy<1.17", "six==1.12"))


def test_pins_that_cannot_be_met_are_dropped_unless_they_were_typed(install, tmp_path):
    said, new = install("-f", "wheels", "maze==0.1", status=1)
    assert "maze==0.1" in said and not new
    (tmp_path / "all.txt").write_text("maze==0.1\nwalls")
    said, new = install("-f", "wheels", "-r", "all.txt", "tiles<2")
    assert new == {"maze-2.0", "walls-1.0", "tiles-1.0"}
    assert all(f"{pin} here, so the pin is dropped" in said for pin in ("maze==0.1", "tiles>=2", "setuptools<50"))


def test_a_release_for_a_later_gym_is_taken_only_if_there_is_no_other(install, tmp_path):
    for number, gym in enumerate(("gym>=0.9,<0.22", "gym~=0.24.1", "gym==0.26.*", "gymnasium"), 1):
        wheel(tmp_path / "wheels", f"grid-{number}.0", [gym])
    for release in ("gymnasium-1.0", "torch_ac-1.1", "torch_ac-1.4"):
        wheel(tmp_path / "wheels", release, [])
    assert install("-f", "wheels", "grid", "torch-ac>=1.1")[1] == {"grid-1.0", "torch_ac-1.1"}
    said, new = install("-f", "wheels", "grid==3.0")
    assert "grid-3.0" in new and "grid is written for gym==0.26.*, and not for gym 0.21" in said


def test_hashes_are_checked(install, tmp_path):
    right = hashlib.sha256((tmp_path / "wheels/tiles-1.0-py3-none-any.whl").read_bytes()).hexdigest()
    for digest, status, expected in (("0" * 64, 1, set()), (right, 0, {"tiles-1.0"})):
        lines = (f"{pin} --hash=sha256:{digest}" for pin in ("tiles==1.0", "numpy==1.16", "gym==0.15.7"))
        (tmp_path / "all.txt").write_text("\n".join(lines))
        said, new = install("-f", "wheels", "-r", "all.txt", status=status)
        assert new == expected and ("DO NOT MATCH THE HASHES" in said) == bool(status)


def test_torchvision_must_fit_torchs_release_and_build(install, tmp_path):
    said, new = install("-f", "wheels", "torchvision==0.4.0", status=1)
    assert new == {"torchvision-0.9.0"} and "built for CUDA" in said and "torchvision==0.9.0 --index-url" in said
    wheel(tmp_path / "wheels", "torchvision-0.9.0+cpu", ["torch==2.9.0"])
    assert install("-f", "wheels", "--upgrade", "torchvision")[1] == {"torchvision-0.9.0+cpu"}


def test_a_folder_that_holds_a_fork_is_built_with_an_old_setuptools_and_installed(install, tmp_path):
    (tmp_path / "fork").mkdir()
    wheel(tmp_path / "fork", "gym-0.15", ["maze"])
    backend = "import shutil\ndef build_wheel(to, *_, **__):\n    shutil.copy(NAME, to)\n    return NAME\n"
    wheel(tmp_path / "wheels", "setuptools-90.0", [])
    with zipfile.ZipFile(tmp_path / "wheels/setuptools-80.0-py3-none-any.whl", "a") as file:
        file.writestr("pkg_resources.py", "")
    (tmp_path / "fork/backend.py").write_text(f"import pkg_resources\n{backend}NAME = 'gym-0.15-py3-none-any.whl'")
    project = "[build-system]\nrequires = ['setuptools']\nbuild-backend = 'backend'\nbackend-path = ['.']"
    (tmp_path / "fork/pyproject.toml").write_text(project)
    said, new = install("-f", "wheels", "./fork", "gym==0.15")
    assert new == {"gym-0.15", "maze-2.0"} and "Left out" not in said


def test_an_archive_whose_setup_opens_a_file_in_mode_u_is_built(install, tmp_path):
    backend = "import shutil, setup\nbuild_wheel = lambda to, *_, **__: shutil.copy(setup.NAME, to).split('/')[-1]"
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as file:
        file.writestr("backend.py", backend)
        file.writestr("setup.py", "NAME = open('name.txt', 'rU').read()")
        file.writestr("name.txt", str(tmp_path / "wheels/maze-2.0-py3-none-any.whl"))
        file.writestr("pyproject.toml", "build-system = {requires=[], build-backend='backend', backend-path=['.']}")
    assert install("old.zip")[1] == {"maze-2.0"}


def test_a_conda_environment_is_installed_from_its_own_folder(install, tmp_path):
    (tmp_path / "a lab").mkdir()
    (tmp_path / "a lab/more.txt").write_text("tiles @ file:///tmp/build/80754af9/tiles_1/work\nsklearn\nrandom")
    specs = "python=3.6, pytorch::pytorch=0.4.1=py36_0, opencv, zlib, walls=1.0=h14c3975_0, maze=1, unheard-of=2"
    section = "{pip: [-r file:more.txt, -f ../wheels, gym==0.10.5, Keras==2.2]}"
    (tmp_path / "a lab/env.yml").write_text(f"channels: [pytorch]\ndependencies: [{specs}, {section}]")
    wheel(tmp_path / "wheels", "scikit_learn-1.0", [])
    wheel(tmp_path / "wheels", "tensorflow-2.22", ["keras"])
    wheel(tmp_path / "wheels", "keras-3.0", [])
    said, new = install("-r", "a lab/env.yml")
    assert new == {"maze-1.0", "project-1.0", "tiles-2.0", "scikit_learn-1.0", "tensorflow-2.22", "keras-3.0"}
    assert "conda's python, zlib, walls, unheard-of:" in said and "in place of torch==0.4.1.*" in said


@pytest.mark.parametrize(
    ("spec", "lines"),
    [
        ("tqdm 4.19.* py36_0", ["tqdm==4.19.*"]),
        ("tqdm >= 4.1, <5", ["tqdm<5,>=4.1"]),
        ("tqdm>=4.1,<=5", ["tqdm<=5,>=4.1"]),
        ("tqdm==4.1=py_0", ["tqdm==4.1"]),
        ("tqdm=4.1|4.3", ["tqdm"]),
        ("conda-forge/label/main::PyTables=*", ["tables"]),
        ("librosa=0.6rc1", ["librosa==0.6rc1"]),
        *((spec, []) for spec in ("_libgcc_mutex=0.1", "libgcc-ng", "mkl_fft=1.0=py36_0", "cuda90", "openmpi=4")),
    ],
)
def test_condas_specs(spec, lines, tmp_path):
    (tmp_path / "env.yml").write_text(yaml.safe_dump({"dependencies": [spec]}))
    assert conda.Environment().read(tmp_path / "env.yml") == lines


@pytest.mark.parametrize(
    "text", ["", "name: lab", "dependencies: [[", "dependencies: [{pip: gym}]", "dependencies: [3]"]
)
def test_a_file_that_is_no_conda_environment_is_refused(text, tmp_path):
    (tmp_path / "env.yml").write_text(text)
    with pytest.raises(UserError, match="env.yml as a conda environment"):
        conda.Environment().read(tmp_path / "env.yml")


def test_a_pin_that_does_not_import_gives_way_to_a_release_that_does(install, tmp_path):
    broken = "raise TypeError('old protobuf')"
    for release, code in {"board-1": broken, "board-2": "", "plots-1": "import board", "plots-2": ""}.items():
        wheel(tmp_path / "wheels", release, ["board<2"] if release == "plots-1" else [], code)
    for release in ("window-1", "window-2"):
        wheel(tmp_path / "wheels", release, [], "raise OSError('no display')")
    (tmp_path / "all.txt").write_text("plots==1\nunheard-of")
    said, new = install("-f", "wheels", "-r", "all.txt", "board==1", "window==1", status=1)
    assert new == {"board-2", "plots-1", "window-1"}
    assert "board 1 does not import (TypeError: old protobuf), so the pin is dropped" in said
    assert "window 1 does not import (OSError: no display)." in said and "cannot install unheard-of." in said


def test_doctor_finds_what_plain_pip_has_done(tmp_path, monkeypatch):
    assert environment.problems() == []
    for name, version in {"gym": "0.15.7", "tensorflow": "1.15.5", "cloudpickle": "1.2.1"}.items():
        put(tmp_path, name, version)
    monkeypatch.syspath_prepend(tmp_path)
    real, too_old = environment.problems()
    assert "pip uninstall gym tensorflow," in real and "cloudpickle 1.2.1. Run pip install 'cloudpickle>=3'" in too_old
