"""The network that an old file's weights belong to. Every likely one is tried against their names and shapes."""

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.legacy.model_files import weight_names
from baselines_compat.networks.kinds import build
from baselines_compat.networks.weights import weights_of
from baselines_compat.support.notices import say_once

Arrays = list[np.ndarray] | dict[str, np.ndarray]  # Early releases saved no names.
MAX_LAYERS = 24
_STATISTICS = "input/"
_COPIES = ("oldpi/", "noise/", "noise_adapt/")
_BLANK: dict[str, Any] = {"shared": (), "lstm": 0, "after_lstm": (), "lstm_layer_norm": False}
_OWN_SCOPES = ("model/", "deepq/", "target/")


def in_order(arrays: Arrays) -> list[np.ndarray]:
    return arrays if isinstance(arrays, list) else list(arrays.values())


def _actor_critics(widths: list[int], lstm: int) -> Iterator[dict[str, Any]]:
    for norm, end in itertools.product((False, True) if lstm else (False,), range(len(widths) + 1)):
        rest = widths[end:]
        for count in sorted(range(len(rest) + 1), key=lambda count: abs(2 * count - len(rest))):
            if lstm:
                for at in range(end + 1):
                    trunk = {"shared": widths[:at], "after_lstm": widths[at:end], "lstm_layer_norm": norm}
                    yield trunk | {"lstm": lstm, "actor": rest[:count], "critic": rest[count:]}
                continue
            turns = 2 * min(count, len(rest) - count)  # The branches take turns until one ends.
            actor, critic = rest[0:turns:2], rest[1:turns:2]
            (actor if count > len(actor) else critic).extend(rest[turns:])
            yield {"shared": widths[:end], "actor": actor, "critic": critic}


def _candidates(kind: str, shapes: list[tuple[int, ...]]) -> Iterator[dict[str, Any]]:
    cnn = any(len(shape) == 4 for shape in shapes)
    first = {"extractor": "cnn" if cnn else None}
    pairs = list(itertools.pairwise([*shapes, ()]))
    widths = [shape[1] for shape, bias in pairs if len(shape) == 2 and bias == shape[1:]][cnn:][:MAX_LAYERS]
    if kind == "actor_critic":
        lstm = next((h[0] for x, h in pairs if len(x) == len(h) == 2 and x[1] == h[1] == 4 * h[0]), 0)
        if lstm:
            widths.remove(4 * lstm)
        for heads in (at for at, width in enumerate(widths) if width == 1):
            yield from (first | layers for layers in _actor_critics(widths[:heads], lstm))
        return
    for depth, norm in itertools.product(range(len(widths)), (False, True)):
        layers = first | {"actor": widths[:depth], "critic": widths[:depth], "layer_norm": norm}
        if kind != "dqn":
            yield layers
        elif cnn:  # The advantages come straight from the CNN.
            yield layers | {"actor": (), "critic": widths[1 : depth + 1], "dueling": True}
            yield layers | {"actor": (), "critic": (), "dueling": False}
        else:
            yield from (layers | {"dueling": True}, layers | {"critic": (), "dueling": False})


def _name(arrays: list[np.ndarray], views: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Early releases saved a bare list, in which the network may stand several times, with statistics last."""
    names = [name for name in views if not name.startswith(_STATISTICS)]
    statistics = [array for array in arrays if array.dtype == np.float64]
    return dict(zip(names, arrays, strict=False)) | dict(zip(list(views)[len(names) :], statistics, strict=False))


def _try(file: ModelFile, arrays: Arrays) -> ModelFile | None:
    network = build(file.observation_space, file.action_space, file.architecture)
    held = sum(array.size for array in in_order(arrays))
    if sum(part.numel() for part in network.parameters()) > 2 * held:
        return None
    file = dataclasses.replace(file, weights=weights_of(network), spare={})
    views = weight_names.views_of(file)
    named = _name(arrays, views) if isinstance(arrays, list) else weight_names.respelt(arrays, views)
    if any(name.startswith(_OWN_SCOPES) for name in named.keys() - views.keys()):
        return None
    for name, view in views.items():
        if name in named and named[name].shape == view.shape:
            view[...] = named[name]
        elif name.startswith(_STATISTICS) and name not in named:
            say_once("Releases before 2.5.1 did not save DDPG's statistics, so this model's start at mean 0 again.")
        elif not name.startswith(_COPIES):
            return None
    file.spare |= {name: array for name, array in named.items() if name not in views}
    return file


def fit(file: ModelFile, arrays: Arrays) -> ModelFile | None:
    """`file` with the weights, and with its architecture changed where they show that it must be."""
    shapes = [array.shape for array in in_order(arrays)]
    stated = file.architecture
    for changes in itertools.chain([{}], _candidates(stated.kind, shapes)):
        architecture = dataclasses.replace(stated, **(_BLANK | changes if changes else changes))
        try:
            if fitted := _try(dataclasses.replace(file, architecture=architecture), arrays):
                return fitted
        except (ValueError, RuntimeError):  # No such network can be built on these spaces.
            continue
    return None
