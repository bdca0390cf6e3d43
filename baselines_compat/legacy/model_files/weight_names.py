"""A network's weights under the names, in the order and with the layouts that they had in TensorFlow."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.networks.architecture import Architecture

EPSILON = "deepq/eps:0"
Named = Iterator[tuple[str, np.ndarray]]


class Variable(NamedTuple):
    name: str
    shape: tuple[int, ...]


def _numbered(stem: str, index: int) -> str:
    return f"{stem}_{index}" if index else stem


@dataclasses.dataclass
class Namer:
    """A model's parts each yield their old names, with views that write through to the weights."""

    algorithm: str
    architecture: Architecture
    settings: Mapping[str, Any]
    weights: dict[str, np.ndarray]
    spare: dict[str, np.ndarray]

    def views(self) -> dict[str, np.ndarray]:
        """Any array that `spare` lacks is added to it."""
        named = {f"{name}:0": view for name, view in self.model()}
        return named | {name: array for name, array in self.spare.items() if name not in named}

    def model(self) -> Named:
        kind = self.architecture.kind
        if kind == "dqn":
            yield from self.unused(EPSILON.removesuffix(":0"), 0)
        if self.architecture.blueprint is not None:
            yield from self.translated()
        elif kind == "dqn":
            yield from self.q_values("deepq/model", "online")
            yield from self.q_values("deepq/target_q_func/model", "target")
        elif kind == "actor_critic":
            yield from self.actor_critic()
            for name, view in self.actor_critic() if self.algorithm in ("TRPO", "GAIL") else ():
                yield from self.unused(f"oldpi/{name}", view)
        else:
            yield from self.continuous()
        if "encoder.normalizer.count" in self.weights and kind != "dqn":
            yield from self.statistics("input/obs_rms", "encoder.normalizer")
        if self.settings.get("normalize_returns") and kind == "ddpg":
            yield from self.statistics("input/ret_rms", "returns")

    def translated(self) -> Named:
        """A script's own variables have kept their names. What the algorithm added to them is named as usual."""
        from baselines_compat.tf_graphs.blueprint import Blueprint
        from baselines_compat.tf_graphs.networks.base import old_views

        blueprint = self.architecture.blueprint
        assert isinstance(blueprint, Blueprint)
        views = old_views(blueprint, self.weights)
        own = [(name.removesuffix(":0"), views[name]) for name in blueprint.groups["parameters"]]
        yield from ((name, view) for name, view in own if not name.startswith("target/"))
        yield from self.temperature()
        yield from ((name, view) for name, view in own if name.startswith("target/"))

    def continuous(self) -> Named:
        yield from self.actor("model/pi", "actor")
        yield from self.critics("model", "critics")
        yield from self.temperature()
        if self.architecture.kind == "ddpg" and self.settings.get("param_noise") is not None:
            for scope in ("noise", "noise_adapt"):
                for name, view in self.actor(f"{scope}/pi", "actor"):
                    yield from self.unused(name, view)
        if self.architecture.kind != "sac":
            yield from self.actor("target/pi", "target_actor")
        yield from self.critics("target", "target_critics")

    def temperature(self) -> Named:
        if self.architecture.kind == "sac" and str(self.settings.get("ent_coef")).startswith("auto"):
            yield "model/log_ent_coef", self.weights["log_ent_coef"]

    def unused(self, name: str, like: Any) -> Named:
        """An array that the old graph had, and that nothing here uses."""
        if f"{name}:0" not in self.spare or self.spare[f"{name}:0"].shape != np.shape(like):
            self.spare[f"{name}:0"] = np.array(like, np.float32)
        yield name, self.spare[f"{name}:0"]

    def dense(self, scope: str, key: str, names: str = "w b", norm: str = "") -> Named:
        kernel, bias = names.split()
        yield f"{scope}/{kernel}", self.weights[f"{key}.weight"].T
        yield f"{scope}/{bias}", self.weights[f"{key}.bias"]
        if f"{key}.norm.weight" in self.weights:
            yield f"{norm}/beta", self.weights[f"{key}.norm.bias"]
            yield f"{norm}/gamma", self.weights[f"{key}.norm.weight"]

    def stack(self, scope: str, key: str, layers: list[str], names: str) -> Named:
        for index, layer in enumerate(layers):
            yield from self.dense(f"{scope}/{layer}", f"{key}.{index}", names, _numbered(f"{scope}/LayerNorm", index))

    def extractor(self, scope: str, key: str) -> Named:
        for index in itertools.takewhile(lambda n: f"{key}.convolutions.{n}.bias" in self.weights, itertools.count()):
            yield f"{scope}/c{index + 1}/w", self.weights[f"{key}.convolutions.{index}.weight"].transpose(2, 3, 1, 0)
            yield f"{scope}/c{index + 1}/b", self.weights[f"{key}.convolutions.{index}.bias"][None, :, None, None]
        if f"{key}.dense.bias" in self.weights:
            yield from self.dense(f"{scope}/fc1", f"{key}.dense")
        own = f"{key}.module."
        yield from ((f"{scope}/{n.removeprefix(own)}", array) for n, array in self.weights.items() if n.startswith(own))

    def lstm(self, scope: str) -> Named:
        names = {"wx": "from_input", "wh": "from_output", "b": "bias"}
        if self.architecture.lstm_layer_norm:
            for letter, part in (("x", "input"), ("h", "output"), ("c", "cell")):
                names |= {f"g{letter}": f"{part}_norm.weight", f"b{letter}": f"{part}_norm.bias"}
        yield from ((f"{scope}/{old}", self.weights[f"lstm.{key}"]) for old, key in names.items())

    def actor_critic(self) -> Named:
        shape = self.architecture
        yield from self.extractor("model", "extractor")
        plain_lstm = shape.lstm and not (shape.after_lstm or shape.actor or shape.critic)
        layers = [f"{'pi' if plain_lstm else 'shared'}_fc{n}" for n in range(len(shape.shared + shape.after_lstm) + 1)]
        yield from self.stack("model", "shared", layers[: len(shape.shared)], "w b")
        if shape.lstm:
            yield from self.lstm("model/lstm1")
            yield from self.stack("model", "after_lstm", layers[len(shape.shared) + 1 :], "w b")
        yield from self.extractor("model/vf", "critic_extractor")
        hidden = [(n, "pi", "actor") for n in range(len(shape.actor))]
        hidden += [(n, "vf", "critic") for n in range(len(shape.critic))]
        for index, old, key in hidden if shape.lstm else sorted(hidden):
            yield from self.dense(f"model/{old}_fc{index}", f"{key}.{index}", norm=f"model/{old}_norm{index}")
        policy = f"actor.{len(shape.actor)}"
        yield from self.critic_head("model/vf", 1, is_used=not shape.action_values)
        yield from self.dense("model/pi", policy)
        if "distribution.log_std" in self.weights:
            yield "model/pi/logstd", self.weights["distribution.log_std"][None]
        yield from self.critic_head("model/q", len(self.weights[f"{policy}.bias"]), is_used=shape.action_values)

    def critic_head(self, scope: str, outputs: int, is_used: bool) -> Named:
        """The old critic had a last layer for V and one for Q, and each algorithm trained one of them."""
        key = f"critic.{len(self.architecture.critic)}"
        if is_used:
            yield from self.dense(scope, key)
        else:
            yield from self.unused(f"{scope}/w", np.zeros((self.weights[f"{key}.weight"].shape[1], outputs)))
            yield from self.unused(f"{scope}/b", np.zeros(outputs))

    def q_values(self, scope: str, key: str) -> Named:
        shape = self.architecture
        yield from self.extractor(f"{scope}/action_value", f"{key}.extractor")
        yield from self.stack(scope, f"{key}.shared", [f"mlp_fc{n}" for n in range(len(shape.shared))], "w b")
        branches = [("action_value", "advantage", shape.actor), ("state_value", "value", shape.critic)]
        for old, branch, sizes in branches[: 1 + shape.dueling]:
            layers = [_numbered("fully_connected", index) for index in range(len(sizes) + 1)]
            yield from self.stack(f"{scope}/{old}", f"{key}.{branch}", layers, "weights biases")

    def actor(self, scope: str, key: str) -> Named:
        yield from self.extractor(scope, f"{key}.extractor")
        yield from self.stack(scope, f"{key}.hidden", _hidden(self.architecture.actor), "kernel bias")
        yield from self.dense(
            f"{scope}/{'pi' if self.architecture.kind == 'ddpg' else 'dense'}", f"{key}.mean", "kernel bias"
        )
        if self.architecture.kind == "sac":
            yield from self.dense(f"{scope}/dense_1", f"{key}.log_std", "kernel bias")

    def critics(self, scope: str, key: str) -> Named:
        hidden = _hidden(self.architecture.critic)
        yield from self.extractor(
            f"{scope}/{'qf' if self.architecture.kind == 'ddpg' else 'values_fn'}", f"{key}.extractor"
        )
        for name in ("vf", "qf1", "qf2", "qf"):
            if f"{key}.heads.{name}.0.bias" in self.weights:
                place, head = (f"{scope}/qf", "qf_output") if name == "qf" else (f"{scope}/values_fn/{name}", name)
                yield from self.stack(place, f"{key}.heads.{name}", [*hidden, head], "kernel bias")

    def statistics(self, scope: str, key: str) -> Named:
        for old, buffer in (("runningsum", "total"), ("runningsumsq", "squares"), ("count", "count")):
            yield f"{scope}/{old}", self.weights[f"{key}.{buffer}"]


def _hidden(sizes: tuple[int, ...]) -> list[str]:
    return [f"fc{index}" for index in range(len(sizes))]


def views_of(file: ModelFile) -> dict[str, np.ndarray]:
    return Namer(file.algorithm, file.architecture, file.settings, file.weights, file.spare).views()


def with_action_values(file: ModelFile) -> ModelFile:
    """An actor-critic that was read with the last layer for V in its network, with the one for Q in that place."""
    named = views_of(file)
    key = f"critic.{len(file.architecture.critic)}"
    spare = {name: array for name, array in file.spare.items() if not name.startswith("model/q/")}
    return dataclasses.replace(
        file,
        architecture=dataclasses.replace(file.architecture, action_values=True),
        weights=file.weights | {f"{key}.weight": named["model/q/w:0"].T, f"{key}.bias": named["model/q/b:0"]},
        spare=spare | {name: named[name] for name in ("model/vf/w:0", "model/vf/b:0")},
    )


def respelt(given: Mapping[str, Any], expected: Mapping[str, Any]) -> dict[str, Any]:
    """The layers before an LSTM had one name if `layers` made them, and another if `net_arch` did."""
    plain_lstm = "model/lstm1/wx:0" in expected and "model/shared_fc0/w:0" not in expected
    others = {name: name.replace("shared_fc", "pi_fc") for name in given if plain_lstm and name not in expected}
    return {others[name] if others.get(name) in expected else name: array for name, array in given.items()}
