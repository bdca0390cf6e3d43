"""Long replays, large arrays and the memory that arrays and tensors share."""

import collections
import dataclasses
import random
import zlib
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch

from baselines_compat.atari.wrappers import LazyFrames
from baselines_compat.checkpoints.objects import chunks as chunk_files
from baselines_compat.checkpoints.objects.bulk import plain
from baselines_compat.checkpoints.objects.chunks import Chunks
from baselines_compat.checkpoints.objects.graph import Graph
from baselines_compat.checkpoints.objects.tracker import Tracker
from baselines_compat.support.archive import DamagedFile
from baselines_compat.support.errors import UserError
from tests.checkpoints.test_objects import Box, Mood, Pair, Slotted, describe, grow, through_a_file

LONG = 2100


@pytest.fixture
def resumed(tmp_path):
    """Runs `start` and `train`, and returns that script with another that has run `start` and then resumed."""

    def resume(start, train, tentative=()):
        first, second = SimpleNamespace(**start()), SimpleNamespace(**start())
        graph, later = Graph({"script": first}), Graph({"script": second})
        train(first)
        state, losses, _ = graph.capture(Chunks(tmp_path))
        assert [(loss.description, loss.is_tentative) for loss in losses] == [(name, True) for name in tentative]
        state = through_a_file(state)
        assert not later.compare(state) and not later.restore(state, Chunks(tmp_path))
        # What was restored must itself be fit to be saved.
        third = SimpleNamespace(**start())
        state, again, _ = later.capture(Chunks(tmp_path))
        assert again == losses and not Graph({"script": third}).restore(through_a_file(state), Chunks(tmp_path))
        return first, third

    return resume


@pytest.mark.parametrize("seed", range(3))
def test_a_long_list_of_any_objects_comes_back(resumed, monkeypatch, seed):
    monkeypatch.setattr(plain, "size_of", lambda items, *_: plain.Size.LONG if len(items) > 99 else plain.Size.SMALL)

    def train(script):
        grow(random.Random(seed), script.pool, 300)
        script.aliases = script.pool[-20:]

    first, second = resumed(lambda: {"pool": [[]]}, train)
    assert describe([second.pool, second.aliases], {}) == describe([first.pool, first.aliases], {})


def boxed(state, *rest):
    box = Box()
    box.state, box.rest = state, rest
    return box


SHAPES = [lambda *a: a, lambda *a: list(a), lambda *a: dict(enumerate(a)), lambda *a: Pair(a[0], Slotted(a[1:])), boxed]


@pytest.mark.parametrize("shape", SHAPES)
def test_transitions_keep_their_types_and_their_sharing(resumed, shape):
    def train(script):
        for step in range(LONG):
            state, script.state = script.state, np.full(2, step, np.float32)
            rewards = [step, step / 3, np.float32(step), None, 2**70, np.bool_(True), Mood.WILD, "é\udc80", b"\0"]
            script.replay.append(shape(state, torch.tensor([step]), rewards[step % 9], script.state, step % 2 == 0))

    first, second = resumed(lambda: {"replay": collections.deque(maxlen=LONG), "state": np.zeros(2)}, train)
    assert describe([second.replay, second.state], {}) == describe([first.replay, first.state], {})


def test_a_replay_that_was_long_at_the_start_is_not_walked(resumed):
    def start():
        replay = [[np.full(2, step)] for step in range(LONG)]
        return {"replay": replay, "last": replay[-1]}

    assert len(Graph(start()).start) < 5
    _, second = resumed(start, lambda script: (script.replay[5][0].fill(-1), script.last.append(3)))
    assert second.replay[5][0].tolist() == [-1, -1] and second.replay[-1] is second.last and second.last[1] == 3


def test_a_population_is_restored_in_place_under_a_running_loop():
    first, second = (collections.OrderedDict((at, [(0.0, [at])] * 50) for at in range(50)) for _ in range(2))
    graph, later = Graph({"population": first}), Graph({"population": second})
    first[7].append("seen")
    members, running = list(second.values()), iter(second)
    first[0] = []
    assert len(later.start) == 51 and not later.restore(graph.capture().state)
    assert second == first and members[7] is second[7] and list(running) == list(first)


def test_what_is_hidden_in_a_long_list_is_named():
    script = SimpleNamespace(replay=[])
    graph = Graph({"script": script})
    script.replay += [[step] for step in range(LONG)]
    script.replay[4].append(zlib.compressobj())
    assert [loss.description.split()[0] for loss in graph.capture().losses] == ["SimpleNamespace.replay"]


@dataclasses.dataclass(frozen=True)
class Cell:
    place: int


def test_a_table_is_keyed_by_objects_that_are_whole(resumed):
    def train(script):
        script.cell = Cell(-1)
        script.table.update({Cell(place): {script.cell: place} for place in range(LONG)} | {script.cell: {}})

    first, second = resumed(lambda: {"table": collections.defaultdict(dict)}, train)
    assert second.table == first.table and list(second.table)[-1] is second.cell


def test_shared_frames_are_stored_once_and_a_deque_that_moves_on_writes_little(tmp_path, monkeypatch):
    monkeypatch.setattr("baselines_compat.checkpoints.objects.bulk.writer._BATCH_BITS", 8)
    monkeypatch.setattr("baselines_compat.checkpoints.objects.bulk.writer._SHORTEST_BATCH", 64)
    stream, frames = np.random.default_rng(0), collections.deque(maxlen=4)
    script = SimpleNamespace(replay=collections.deque(maxlen=8000))
    tracker = Tracker({"script": script})

    def stored_after(steps):
        for _ in range(steps):
            frames.append(stream.integers(0, 256, 2000, np.uint8))
            script.replay.append((LazyFrames(list(frames)), 0.0))
        stored_after.state, _ = tracker.capture(Chunks(tmp_path))
        return sum(path.stat().st_size for path in tmp_path.iterdir())

    size = stored_after(8000)
    assert 0.9 < size / (8000 * 2000) < 1.1 and stored_after(100) < 1.5 * size
    last = np.asarray(script.replay[-1][0])
    script.replay.clear()
    tracker.restore(stored_after.state, Chunks(tmp_path))
    assert script.replay[-1][0]._frames[0] is script.replay[-2][0]._frames[1]
    np.testing.assert_array_equal(script.replay[-1][0], last)


def test_zeros_cost_neither_disk_nor_memory(resumed, tmp_path):
    before = psutil.Process().memory_info().rss
    _, second = resumed(lambda: {"frames": np.zeros(2**28, np.uint8)}, lambda script: script.frames[:9].fill(7))
    assert second.frames[7:11].tolist() == [7, 7, 0, 0]
    assert len(list(tmp_path.iterdir())) == 1 and psutil.Process().memory_info().rss - before < 2**28


@pytest.mark.parametrize("harm", [lambda path: path.unlink(), lambda path: path.write_bytes(bytes(2**20))])
def test_a_damaged_chunk_is_found_before_anything_is_restored(tmp_path, harm):
    script = SimpleNamespace(steps=0, weights=np.zeros(2**17))
    tracker = Tracker({"script": script})
    script.steps, script.weights[:] = 1, 1
    state, _ = tracker.capture(Chunks(tmp_path))
    script.steps = 2
    harm(next(tmp_path.iterdir()))
    with pytest.raises(DamagedFile):
        tracker.restore(state, Chunks(tmp_path))
    assert script.steps == 2
    Chunks(tmp_path).verify(tracker.capture(Chunks(tmp_path))[0])


def test_only_the_last_two_checkpoints_keep_chunks_and_points_share_them(tmp_path, monkeypatch):
    monkeypatch.setattr(chunk_files, "_places", {})
    weights, chunks, states = np.zeros(2**17), Chunks(tmp_path / "first"), []
    tracker = Tracker({"weights": weights})
    for number in range(4):
        weights += 1
        states.append(tracker.capture(chunks)[0])
        chunks.keep(number, states[-1]) if number < 3 else chunks.drop_unsaved()
    assert {path.name for path in chunks.folder.iterdir()} == {state[""]["chunks"][0] for state in states[1:3]}
    weights -= 1
    tracker.capture(Chunks(tmp_path / "second"))
    assert [path.stat().st_nlink for path in (tmp_path / "second").iterdir()] == [2]


def test_an_array_of_another_size_is_refused():
    state = Graph({"replay": np.zeros(10**5)}).capture().state
    assert "replay has another size" in [
        found.description for found in Graph({"replay": np.zeros(9**5)}).compare(state)
    ]


def views_of(array):
    windows = np.lib.stride_tricks.sliding_window_view(array, 3)
    tensor = torch.from_numpy(array[2:])
    return [windows, np.broadcast_to(array, (2, 8)), array[::-2], array.reshape(2, 4).T, tensor, tensor[1::2]]


@pytest.mark.parametrize("copies", [1, LONG // 5])
@pytest.mark.parametrize("make", [lambda: np.zeros(8), lambda: torch.zeros(8).numpy(), lambda: np.zeros((8, 2))[:, 1]])
@pytest.mark.parametrize("is_old", [False, True])
def test_views_share_their_memory_again(resumed, make, is_old, copies):
    def start():
        return {"array": (array := make()), "old": views_of(array)} if is_old else {"old": []}

    def train(script):
        script.array = script.array if is_old else make()
        script.new = [view for _ in range(copies) for view in views_of(script.array)]
        script.array += np.arange(8)

    def seen(script):
        script.array += 1
        views = script.old + script.new[:6] + script.new[-6:]
        return [(view.tolist(), np.asarray(view).strides, np.asarray(view).flags.writeable) for view in views]

    first, second = resumed(start, train)
    assert seen(second) == seen(first)


class Tagged(np.ndarray):
    pass


def test_subclasses_records_and_memmaps(resumed, tmp_path_factory):
    def start():
        path = tmp_path_factory.mktemp("maps") / "map"
        return {"map": np.memmap(path, "f4", "w+", shape=9), "fixed": np.frombuffer(b"ab", "u1"), "flat": np.zeros(4)}

    def train(script):
        script.map[3], script.flat.shape = 5, (2, 2)
        script.row, script.matrix, script.tagged = script.map[2:4], np.eye(2).view(np.matrix), np.ones(2).view(Tagged)
        script.tagged.tag, script.masked = "x", np.ma.array([1, 2], mask=[0, 1])
        script.records = np.array([(1, [2])], [("a", "i4"), ("b", object)])

    _, second = resumed(start, train)
    second.row[0] = 4
    assert np.fromfile(second.map.filename, "f4")[2:4].tolist() == [4, 5] and second.flat.shape == (2, 2)
    assert type(second.matrix) is np.matrix and type(second.tagged) is Tagged and second.tagged.tag == "x"
    assert second.masked.tolist() == [1, None] and second.records.tolist() == [(1, [2])]


def test_tensors_keep_their_types_layouts_and_gradients(resumed):
    def start():
        torch.manual_seed(0)
        net = torch.nn.Sequential(*(torch.nn.Linear(2, 2) for _ in range(3)))
        net(torch.ones(2)).sum().backward()
        return {"net": net, "grown": torch.zeros(1), "flat": torch.zeros(6)}

    def train(script):
        first, second, third = script.net
        first.bias.grad, first.weight.data = None, script.flat[1:5].view(2, 2)
        second.weight.grad += 1
        third.requires_grad_(False)
        third.bias = torch.nn.Parameter(torch.ones(3))
        third.bias.grad, third.bias.note = torch.full((3,), 2.0), "new"
        script.grown.resize_(5).fill_(3)
        image = torch.rand(1, 2, 3, 3).to(memory_format=torch.channels_last)
        script.new = [torch.rand(2).bfloat16(), torch.tensor(True), torch.empty(0, 2), image, torch.rand(1).expand(3)]
        script.new += [torch.eye(2).to_sparse(), torch.tensor([1j]).conj()]

    def seen(script):
        script.flat += 1
        tensors = [*script.net.parameters(), script.grown, *script.new]
        return [(repr(one), type(one), one.requires_grad, repr(one.grad), one.to_dense().stride()) for one in tensors]

    first, second = resumed(start, train)
    assert seen(second) == seen(first) and second.net[2].bias.note == "new"


def test_a_graph_is_a_tentative_loss_until_a_backward_pass_has_freed_it(resumed):
    def start():
        weight = torch.ones(2, requires_grad=True)
        return {"weight": weight, "total": torch.zeros(()), "early": weight.square().sum(), "part": weight[:1]}

    def train(script):
        script.loss = script.weight.exp().sum()
        script.loss.backward()
        script.total += script.weight.square().sum()
        script.weight.data += 1

    first, second = resumed(start, train, tentative=["the autograd graph of SimpleNamespace.total"])
    assert (second.loss.item(), second.total.item()) == (first.loss.item(), 2)
    for tensor in (second.loss, second.total):
        with pytest.raises(UserError, match="before the checkpoint"):
            (2 * tensor).backward()
    for script in (first, second):
        (script.early + script.part.sum()).backward()
    assert second.weight.grad.tolist() == first.weight.grad.tolist()
