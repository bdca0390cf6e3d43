"""What scripts hold. Each function sets something up, and returns a turn of its loop, whose result shows the state."""

import argparse
import array
import collections
import copy
import csv
import ctypes
import dataclasses
import functools
import heapq
import io
import itertools
import logging
import multiprocessing
import operator
import queue
import random
import re
import threading
import types
import weakref
import zlib

import attrs
import cv2
import matplotlib.figure
import numpy as np
import pandas
import PIL.Image
import pygame
import scipy.sparse
import scipy.stats
import torch
import torch.utils.tensorboard
import tqdm
from torch import nn

CASES = []


def case(function):
    CASES.append(function)
    return function


def _network():
    return nn.Sequential(nn.Linear(2, 4), nn.BatchNorm1d(4), nn.ReLU(), nn.Dropout(), nn.Linear(4, 1))


def _train(network, optimizer):
    optimizer.zero_grad()
    loss = network(torch.randn(3, 2)).square().mean()
    loss.backward()
    optimizer.step()
    return loss.item()


def _made_on_the_way(make):
    """The same case, set up in the first turn."""

    @functools.wraps(make)
    def set_up():
        made = []

        def turn():
            if not made:
                made.append(make())
            return made[0]()

        return turn

    set_up.__name__ += "_made_on_the_way"
    CASES.append(set_up)
    return make


def also_new(function):
    return _made_on_the_way(case(function))


class Ball(pygame.sprite.Sprite):
    def __init__(self, *groups):
        super().__init__(*groups)
        self.rect, self.speed = pygame.Rect(0, 0, 2, 2), pygame.Vector2(random.random(), 1)
        self.image, self.colour = pygame.Surface((2, 2), pygame.SRCALPHA), pygame.Color(9, 9, 9)

    def update(self):
        self.speed.rotate_ip(10)
        self.rect.move_ip(self.speed * 2)
        self.colour.r += 1
        self.image.fill(self.colour)


class Paddle(pygame.Rect):
    hits = 0


@also_new
def game():
    balls, screen, paddle = pygame.sprite.Group(), pygame.Surface((19, 9), depth=24), Paddle(0, 0, 1, 1)
    clock, mask = pygame.time.Clock(), pygame.Mask((9, 9))

    def turn():
        Ball(balls)
        balls.update()
        balls.draw(screen)
        clock.tick()
        paddle.x, paddle.hits = paddle.x + 1, paddle.hits + 2
        mask.set_at((paddle.x, 0))
        places = [(*ball.rect, *ball.speed) for ball in balls]
        return places, pygame.image.tobytes(screen, "RGB"), paddle.x, paddle.hits, mask.count()

    return turn


@also_new
def containers():
    numbers, heap, counts = array.array("d"), [], collections.Counter()
    queues = [queue.Queue(), queue.PriorityQueue(), queue.SimpleQueue()]
    layers, local, text = collections.ChainMap({}, {"a": 1}), threading.local(), io.StringIO()
    view, event = counts.items(), threading.Event()

    def turn():
        numbers.append(random.random())
        heapq.heappush(heap, numbers[-1])
        counts[random.randrange(3)] += 1
        for one in queues:
            one.put(numbers[-1]), one.put(-numbers[-1])
        layers["a"] += 1
        local.n = getattr(local, "n", 0) + 1
        text.write("x")
        was_set, _ = event.is_set(), event.set()
        taken = [one.get_nowait() for one in queues]
        return list(numbers), list(heap), list(view), taken, layers["a"], local.n, text.getvalue(), was_set

    return turn


@also_new
def iterators():
    ids = itertools.count(5, 2)
    held = [ids, ids, itertools.cycle("abcd"), enumerate(range(99)), iter(list(range(99))), reversed(range(99))]
    held += [zip(ids, "abcdefghijklm", strict=False), map(lambda x: x * x, ids), iter(dict.fromkeys(range(99)))]  # noqa: C417
    held += [itertools.chain("ab", range(99)), itertools.islice(itertools.count(), 3, None, 2)]
    held += [itertools.product("abc", repeat=3), itertools.cycle([1, 2])]
    calls = [functools.partial(next, ids), ids.__next__, functools.partial(operator.itemgetter(0), "x")]
    return lambda: ([next(one) for one in held], [call() for call in calls])


def segments(stream, horizon, *, scale=1):
    """In the style of OpenAI's `traj_segment_generator`."""
    step, total = 0, 0.0
    rows = np.array([total for _ in range(horizon)])
    while True:
        if step and step % horizon == 0:
            scale = (yield {"rows": rows, "total": total}) or scale + 1
        for _ in range(2):
            try:
                total += scale / stream.randrange(2)
            except ZeroDivisionError:
                total += 1
            if stream.randrange(2):
                yield from (total + part for part in range(2))
        rows[step % horizon] = total
        step += 1


@also_new
def generators():
    held = [segments(random.Random(1), 3), enumerate(segments(random, 1)), (n for n in range(2))]
    loader = torch.utils.data.DataLoader(range(99), 2, shuffle=True)
    held += [iter(loader), held[0]]

    def turn():
        held.append(segments(random, 2, scale=len(held)))
        found = [repr(next(one, None)) for one in held * 2]
        return found

    return turn


@also_new
def order_of_sets():
    seen, frontier = set(), {(0, 0)}

    def turn():
        for _ in range(30):
            seen.add(random.randrange(-2, 999))
            frontier.add((random.randrange(-2, 9), random.randrange(9)))
        for _ in range(9):
            seen.discard(random.choice(list(seen)))
        return list(seen), frontier.pop(), frontier.pop()

    return turn


@case
def caches():
    @functools.lru_cache(5, typed=True)
    def level(number, hard=False):
        return [random.random(), number, hard]

    noise = functools.cache(lambda state: random.random())
    return lambda: [(level(random.randrange(4)), level(1, hard=True), noise(random.randrange(9))) for _ in range(3)]


@case
def classes_and_functions():
    class Node:
        @classmethod
        def count(cls):
            cls.made = getattr(cls, "made", 0) + 1
            return cls.made

    def tick(*, calls=[]):  # noqa: B006
        tick.calls = getattr(tick, "calls", 0) + 1
        calls.append(0)
        return tick.calls, len(calls)

    return lambda: (Node.count(), tick())


@dataclasses.dataclass(frozen=True)
class Frozen:
    items: list


@attrs.define
class Attrs:
    n: int = 0


class EasyDict(dict):
    def __init__(self):
        self.__dict__ = self
        self.n = 0


@also_new
def records():
    held, frozen = [Attrs(), EasyDict(), argparse.Namespace(n=0), types.SimpleNamespace(n=0)], Frozen([])
    weak = weakref.WeakValueDictionary(a=held[0])

    def turn():
        for one in held:
            one.n += 1
        frozen.items.append(weak["a"].n)
        return [one.n for one in held], held[1]["n"], list(frozen.items)

    return turn


@also_new
def closures():
    size = 2
    table = collections.defaultdict(lambda: collections.defaultdict(lambda: np.zeros(size)))
    pairs = []

    def counter(n=0):
        def add():
            nonlocal n
            n += 1

        return add, lambda: n

    def turn():
        nonlocal size
        size += 1
        table[0][size] += 1
        pairs.append((*counter(), random.choice([np.tanh, abs, np.mean, random.random, torch.relu, Frozen, "a".join])))
        for add, _, _ in pairs:
            add()
        return [len(row) for row in table[0].values()], [(read(), rule.__name__) for _, read, rule in pairs]

    return turn


class SharedAdam(torch.optim.Adam):
    def __init__(self, parameters):
        super().__init__(parameters)
        self.steps = 0

    def step(self):
        self.steps += 1
        self.param_groups[0]["lr"] = 0.1 / self.steps
        super().step()


@also_new
def optimizers():
    makers = [getattr(torch.optim, name) for name in ("Adam", "AdamW", "RMSprop", "Adagrad", "Adadelta", "NAdam")]
    makers += [SharedAdam, functools.partial(torch.optim.SGD, lr=0.1, momentum=0.9)]
    pairs = [(network := _network(), make(network.parameters())) for make in makers]
    return lambda: [_train(*pair) for pair in pairs] + [len(network)]


@also_new
def schedulers():
    network = _network()
    optimizer, scaler = torch.optim.SGD(network.parameters(), 0.1), torch.amp.GradScaler("cpu", growth_interval=2)
    falling = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: 0.9**step)
    plateau = torch.optim.lr_scheduler.ReduceLROnPlateau(optimizer, patience=1)

    def turn():
        optimizer.zero_grad()
        scaler.scale(loss := network(torch.randn(3, 2)).mean()).backward()
        scaler.step(optimizer), scaler.update(), falling.step(), plateau.step(1)
        return loss.item(), scaler.get_scale(), optimizer.param_groups[0]["lr"]

    return turn


@also_new
def modules():
    network, past, inputs = _network(), [], {}
    network[0].register_forward_pre_hook(lambda module, x: inputs.update({module: x[0] + inputs.get(module, 0)}))
    memory, normed = nn.GRU(2, 2), nn.utils.spectral_norm(nn.Linear(2, 2))
    optimizer = torch.optim.Adam(network.parameters())

    def turn():
        past.append(copy.deepcopy(network).eval())
        with torch.no_grad():
            outputs = [old(torch.ones(1, 2)).item() for old in past], memory(normed(torch.ones(1, 2)))[0].tolist()
        return _train(network, optimizer), outputs, inputs[network[0]].tolist()

    return turn


@case
def scripted_modules():
    network = torch.jit.script(_network())
    optimizer = torch.optim.Adam(network.parameters())
    return lambda: (_train(network, optimizer), network.train(not network.training).training)


class Agent:
    def __init__(self):
        self.online, self.target = nn.Linear(2, 1), nn.Linear(2, 1)

    def state_dict(self):
        return self.online.state_dict()

    def load_state_dict(self, state):
        self.online.load_state_dict(state), self.target.load_state_dict(state)


@case
def a_state_dict_for_model_files():
    agent = Agent()
    return lambda: (_train(agent.online, torch.optim.SGD(agent.online.parameters())), agent.target.bias.item())


class Levels:
    def __init__(self, start=0):
        self.at, self._packer = start, zlib.compressobj(wbits=-15)
        self._packer.compress(bytes(start))

    def __next__(self):
        self.at += 1
        self._packer.compress(bytes(1))
        return len(zlib.decompress(self._packer.copy().flush(), -15))

    def __getstate__(self):
        return self.at

    def __setstate__(self, state):
        self.__init__(state)


@also_new
def own_pickle_protocol():
    levels = Levels()
    return lambda: next(levels)


@also_new
def samplers():
    stream = torch.Generator().manual_seed(1)
    data = torch.utils.data.TensorDataset(torch.arange(8))
    loader = torch.utils.data.DataLoader(data, 4, shuffle=True, generator=stream)
    normal = torch.distributions.Independent(torch.distributions.Normal(torch.zeros(2), 1), 1)
    frozen, own = scipy.stats.truncnorm(-1, 1), scipy.stats.poisson(30)
    own.random_state, seeds, bits = 3, np.random.SeedSequence(1), np.random.PCG64(1)

    def turn():
        drawn = frozen.rvs(), frozen.std(), own.rvs(), seeds.spawn(1)[0].spawn_key, bits.random_raw()
        return [batch.tolist() for (batch,) in loader], normal.sample().tolist(), drawn

    return turn


@also_new
def data():
    matrix, image = scipy.sparse.lil_matrix((3, 3)), PIL.Image.new("L", (3, 3))
    table, shapes = pandas.DataFrame({"a": [0.0]}), [torch.Size([1]), ValueError("x"), torch.device("cpu"), torch.int8]

    def turn():
        matrix[random.randrange(3), 0] += 1
        image.putpixel((random.randrange(3), 0), random.randrange(99))
        table.loc[len(table)] = random.random()
        return matrix.toarray().tolist(), image.tobytes(), table.to_csv(), repr(shapes)

    return turn


@also_new
def progress():
    bar = tqdm.tqdm(total=99)
    return lambda: (bar.update(3), bar.n, bar.total)[1:]


@also_new
def files_being_read():
    lines, raw = open(__file__), open(__file__, "rb")  # noqa: SIM115
    rows = csv.reader(lines, delimiter=" ")
    return lambda: (next(rows), raw.read(5))


@case
def shared_memory():
    count, row = multiprocessing.Value("i"), multiprocessing.RawArray(ctypes.c_double, 2)

    def turn():
        count.value += 1
        row[1] += 0.5
        return count.value, list(row)

    return turn


class Worker(threading.Thread):
    """Its work is called directly."""

    steps = 0

    def run(self):
        self.steps += 1
        return self.steps


@case
def things_without_state():
    with open(__file__) as closed:
        pass
    held = [closed, argparse.ArgumentParser(), cv2.createCLAHE(), torch.utils.tensorboard.SummaryWriter("board"), cv2]
    held += [pandas.DataFrame({"a": [1]}).astype("category"), (n for n in range(3)), torch.no_grad()(abs), Worker()]
    made = []

    def turn():
        held.insert(3, torch.utils.tensorboard.SummaryWriter("board"))
        held[4].add_scalar("a", 1), held[4].close()
        made.append([matplotlib.figure.Figure(), threading.Lock(), re.compile("a"), logging.getLogger("a"), np, 1])
        return held[-1].run(), [(row[1].locked(), row[2].pattern, row[3].name, row[4].pi, row[5]) for row in made]

    return turn
