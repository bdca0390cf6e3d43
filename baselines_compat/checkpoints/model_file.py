"""`model.zip`: a network's weights, and JSON that says how to rebuild it."""

import dataclasses
import os
from typing import IO, Any

import numpy as np

from baselines_compat.envs import spaces
from baselines_compat.networks.architecture import Architecture
from baselines_compat.networks.base import Network
from baselines_compat.networks.kinds import build
from baselines_compat.networks.weights import load_weights
from baselines_compat.support import archive
from baselines_compat.support.errors import UserError

KIND, VERSION = "model", 3
CUSTOM = "custom:"
_SPACES = ("observation_space", "action_space")


def describe_space(space: Any) -> dict[str, Any]:
    kind = spaces.kind_of(space)
    if kind == "Dict":
        return {"type": kind, "spaces": {key: describe_space(part) for key, part in space.spaces.items()}}
    if kind == "MultiDiscrete":
        return {"type": kind, "nvec": space.nvec}
    if kind in ("Discrete", "MultiBinary"):
        return {"type": kind, "n": space.n}
    return {"type": "Box", "low": space.low, "high": space.high, "dtype": space.dtype.name}


def space_from(described: dict[str, Any]) -> spaces.Space:
    arguments = dict(described)
    kind = arguments.pop("type")
    if kind == "Dict":
        return spaces.Dict([(key, space_from(part)) for key, part in described["spaces"].items()])
    return {name: getattr(spaces, name) for name in ("Box", "Discrete", "MultiDiscrete", "MultiBinary")}[kind](
        **arguments
    )


@dataclasses.dataclass
class ModelFile:
    """`spare` holds arrays that the network does not use, but that old scripts expect among its parameters.

    `training_env` has the id, wrappers and statistics of the env that a script's model learnt in.
    """

    algorithm: str
    observation_space: spaces.Space
    action_space: spaces.Space
    architecture: Architecture
    weights: dict[str, np.ndarray]
    settings: dict[str, Any]
    spare: dict[str, np.ndarray] = dataclasses.field(default_factory=dict)
    training_env: dict[str, Any] | None = None

    def save(self, target: str | os.PathLike | IO[bytes]) -> None:
        if broken := [name for name, array in self.weights.items() if not np.isfinite(array).all()]:
            raise UserError(f"The model is not saved, since its weights are NaN or infinite, as in {broken[0]}.")
        architecture = dict(vars(self.architecture))
        if callable(module := architecture["extractor"]):  # A file holds no code, so only its name is kept.
            architecture["extractor"] = CUSTOM + getattr(module, "__qualname__", type(module).__name__)
        described = {name: describe_space(getattr(self, name)) for name in _SPACES}
        if blueprint := architecture.pop("blueprint"):
            architecture["blueprint"] = blueprint.to_json()
        # The lowest format that holds the model, so that earlier releases open all that they can.
        version = 3 if self.training_env else 2 if blueprint else 1
        archive.write(target, KIND, version, vars(self) | described | {"architecture": architecture})

    @classmethod
    def decode(cls, entries: dict[str, bytes], name: object) -> "ModelFile":
        """The model in the entries of a zip. `name` is for messages."""
        content = archive.decode(entries, name, KIND, VERSION)
        content.setdefault("training_env", None)
        try:
            parts: dict[str, Any] = {field.name: content[field.name] for field in dataclasses.fields(cls)}
            parts |= {key: space_from(content[key]) for key in _SPACES}
            if blueprint := content["architecture"].get("blueprint"):
                from baselines_compat.tf_graphs.blueprint import Blueprint

                content["architecture"]["blueprint"] = Blueprint.from_json(blueprint)
            parts["architecture"] = Architecture(**content["architecture"])
            return cls(**parts)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise archive.DamagedFile(f"{name} is not a whole model ({type(error).__name__}: {error}).") from None

    def network(self) -> Network:
        extractor = self.architecture.extractor
        if isinstance(extractor, str) and extractor.startswith(CUSTOM):
            module = extractor.removeprefix(CUSTOM)
            raise UserError(f"The model needs your module. Pass policy_kwargs={{'cnn_extractor': {module}}} to load().")
        try:
            network = self._blank_network()
            load_weights(network, self.weights)
        except (RuntimeError, KeyError, TypeError) as error:
            raise archive.DamagedFile(f"The model's weights do not fit its network: {error}") from None
        return network

    def _blank_network(self) -> Network:
        if self.architecture.blueprint is None:
            return build(self.observation_space, self.action_space, self.architecture)
        from baselines_compat.tf_graphs.networks.kinds import build_translated

        return build_translated(self.observation_space, self.action_space, self.architecture)
