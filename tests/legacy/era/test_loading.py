"""The restored `load` functions read what old scripts saved, and run nothing that a file names."""

import argparse
import collections
import datetime
import enum
import io
import os
import pickle
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
import torch
import yaml
from torch import nn

from baselines_compat.envs import spaces
from baselines_compat.legacy.era.loading import numpy_load, torch_load, yaml_load
from baselines_compat.support.errors import UserError
from baselines_compat.support.running_stats import RunningMeanStd
from tests.helpers import run

Transition = collections.namedtuple("Transition", "state reward")
Mode = enum.Enum("Mode", "TRAIN PLAY")


@dataclass(slots=True)
class Settings:
    rate: float


class Policy(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(2, 3), nn.BatchNorm1d(3), nn.ReLU())
        self.memory = nn.GRU(3, 3)
        self.activations = [torch.tanh, nn.functional.relu, nn.functional.elu, nn.Tanh()]
        self.layer = nn.Linear

    def forward(self, x):
        x = self.memory(self.body(x))[0]
        return sum(activation(x) for activation in self.activations)


def make_folder(*ignored):
    os.mkdir("ran")


class Constructed:
    __init__ = make_folder


class Called:
    __call__ = append = extend = __setitem__ = make_folder


class Restored:
    __setstate__ = make_folder


class Reduced:
    def __init__(self, *parts):
        self.parts = parts

    def __reduce__(self):
        return self.parts


def boxed(value):
    box = np.empty((), object)
    box[()] = value
    return box


def through_torch(value, is_zip=True, **options):
    torch.save(value, "file", _use_new_zipfile_serialization=is_zip)
    return torch_load("file", **options)


def through_old_torch(value, **options):
    return through_torch(value, is_zip=False, **options)


def through_npy(value, **options):
    np.save("file.npy", boxed(value))
    return numpy_load(Path("file.npy"), **options).item()


def through_npz(value, **options):
    np.savez_compressed("file.npz", plain=np.arange(2), value=boxed(value))
    with numpy_load("file.npz", **options) as archive:
        assert archive["plain"].tolist() == [0, 1]
        return dict(archive)["value"].item()


def through_pickle(value, **options):
    return numpy_load(io.BytesIO(pickle.dumps(value, 0 if not isinstance(value, Settings) else 5)), **options)


def through_yaml(value, **options):
    return yaml_load(yaml.dump(value, sort_keys=False), **options)


WAYS_OUT = {
    through_torch: {"weights_only": False},
    through_old_torch: {"weights_only": False},
    through_npy: {"allow_pickle": True},
    through_npz: {"allow_pickle": True},
    through_pickle: {"allow_pickle": True},
    through_yaml: {"Loader": yaml.UnsafeLoader},
}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("through", WAYS_OUT)
def test_plain_data_comes_back(through):
    values = [
        argparse.Namespace(layers=(64, 64), folder=Path("logs"), began=datetime.datetime(2019, 1, 2), mode=Mode.PLAY),
        collections.deque([Transition(np.float32(1.5), np.int64(2))], maxlen=5),
        collections.OrderedDict(b=collections.defaultdict(list, a=[b"\xff", 1j, range(3)]), a={1}, kind=np.uint8),
        [np.arange(6, dtype=">i2").reshape(2, 3).T, np.ones(2, ">i2"), np.array([None, "a"]), np.array(["ab"])],
        [np.ones(1, [("r", "f4"), ("s", "O", 2)]), np.array(["2019-01-02"], "M8[D]")],
        Settings(0.5),
        spaces.Box(-1, 1, (2,)),
    ]
    for value in values:
        assert repr(through(value)) == repr(pickle.loads(pickle.dumps(value)))
    for stream in (np.random.RandomState(1), np.random.default_rng(1)):
        assert through(stream).random() == stream.random()
    assert through(RunningMeanStd(shape=(2,))).var.tolist() == [1, 1]


@pytest.mark.parametrize("through", [through_torch, through_old_torch, through_npy])
def test_a_whole_model_goes_on_learning(through):
    def step(policy, optimizer):
        optimizer.zero_grad()
        (loss := policy(torch.eye(2)).sum()).backward()
        optimizer.step()
        return loss.item()

    policy = Policy()
    optimizer = torch.optim.Adam(policy.parameters())
    step(policy, optimizer)
    loaded = through((policy, optimizer))
    assert [step(*loaded) for _ in range(2)] == [step(policy, optimizer) for _ in range(2)]


@pytest.mark.parametrize("through", WAYS_OUT)
@pytest.mark.parametrize(
    ("payload", "named"),
    [
        (Reduced(os.mkdir, ("ran",)), "posix.mkdir"),
        (Reduced(make_folder, ()), "make_folder"),
        (Reduced(Constructed, (1,)), "Constructed"),
        (Reduced(Restored, (), {"a": 1}), "__setstate__"),
        (Reduced(getattr, (Path("ran"), "mkdir")), "mkdir"),
        (Reduced(np.ndarray, ((1,), "O", bytes(8))), "numpy.ndarray"),
        (collections.defaultdict(Constructed), "Constructed"),
        (collections.defaultdict(Called()), "Called"),
    ],
)
def test_code_is_refused_by_name(through, payload, named):
    with pytest.raises(UserError, match=f"{named}.*{next(iter(WAYS_OUT[through]))}="):
        through(payload)
    assert not os.path.exists("ran")


@pytest.mark.parametrize("through", WAYS_OUT)
def test_a_trusted_file_runs(through):
    through(Reduced(os.mkdir, ("ran",)), **WAYS_OUT[through])
    assert os.path.exists("ran")


@pytest.mark.parametrize(
    ("steps", "said"),
    [
        ("cbeside\nThing\n", "beside.Thing, which the script has not imported"),
        (f"c{__name__}\nCalled\n)\x81Na", "calls .*Called.append"),
        (f"c{__name__}\nCalled\n)\x81NNs", "calls .*Called.__setitem__"),
        (f"c{__name__}\nCalled\n)\x81)R", "calls an object of .*Called"),
        (f"(Ni{__name__}\nConstructed\n", "calls .*Constructed"),
        ("cargparse\nNamespace\nN}Vadded\nNs\x86b", "alters argparse.Namespace"),
    ],
)
def test_handmade_pickles_are_refused(tmp_path, monkeypatch, steps, said):
    (tmp_path / "beside.py").write_text("import os; os.mkdir('ran')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(UserError, match=said):
        numpy_load(io.BytesIO(steps.encode("latin1") + b"."))
    assert not os.path.exists("ran") and "beside" not in sys.modules


def test_a_projects_own_class_is_imported_for_a_file_but_no_program_or_download(tmp_path):
    net = "import torch\nclass Net(torch.nn.Linear):\n    pass\n"
    program = "import os\nos.makedirs('ran', exist_ok=True)\n"
    sources = {"model": net, "project/model": net, "train": net + program, "download/model": net}
    for name, source in (sources | {"project/__init__": "", "download/__init__": program}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.py").write_text(source)
    modules = [name.replace("/", ".") for name in sources]
    (tmp_path / "enjoy.py").write_text(f"""
import io, numpy, project, torch
for module in {modules}:
    try:
        print(type(numpy.load(io.BytesIO(f"c{{module}}\\nNet\\n)\\x81.".encode("latin1")))).__module__)
    except ValueError:
        print("refused")
""")
    output = run("-m", "baselines_compat", "enjoy.py", cwd=tmp_path)
    assert output.split() == ["model", "project.model", "refused", "refused"] and not (tmp_path / "ran").exists()


def test_a_file_within_a_file_is_no_way_round():
    torch.save(Reduced(os.mkdir, ("ran",)), inner := io.BytesIO())
    with pytest.raises(UserError, match="posix.mkdir"):
        through_torch(Reduced(torch.storage._load_from_bytes, (inner.getvalue(),)))


@pytest.mark.filterwarnings("ignore")
def test_torchscript_is_refused():
    torch.jit.save(torch.jit.trace(nn.Tanh(), torch.ones(1)), "file")
    with pytest.raises(UserError, match="TorchScript"):
        torch_load("file")


@pytest.mark.filterwarnings("ignore:Environment variable")
def test_the_libraries_own_switches_hold(monkeypatch):
    with pytest.raises(ValueError, match="allow_pickle=False"):
        through_npy({}, allow_pickle=False)
    with pytest.raises(pickle.UnpicklingError):
        through_torch(Policy(), weights_only=True)
    with torch.serialization.safe_globals([make_folder]):
        assert through_torch(make_folder) is make_folder
    monkeypatch.setenv("TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD", "1")
    assert through_torch(os.mkdir) is os.mkdir


def test_the_old_libraries_classes_need_no_import():
    names = ("baselines.common.running_mean_std\nRunningMeanStd", "gym.spaces.discrete\nDiscrete")
    made = [numpy_load(io.BytesIO(f"c{name}\n)\x81.".encode("latin1"))) for name in names]
    assert list(map(type, made)) == [RunningMeanStd, spaces.Discrete]
