"""An old model whose policy built TensorFlow layers of its own. The script's class builds them again."""

import dataclasses
from typing import Any

import numpy as np

from baselines_compat.checkpoints.model_file import ModelFile
from baselines_compat.legacy.model_files import weight_names
from baselines_compat.legacy.policies import own_graphs
from baselines_compat.legacy.policies.arguments import LOST
from baselines_compat.networks.weights import weights_of
from baselines_compat.support.errors import UserError
from baselines_compat.support.notices import say_once

# The copies of a network that an algorithm kept for itself, and the variables that Keras layers made for each.
_COPIES = ("oldpi/", "noise/", "noise_adapt/", "train_model/", "polyak_model/", "deepq/step_model/", "deepq/double_q/")


def convert(file: ModelFile, policy: Any, kwargs: dict[str, Any], arrays: Any, name: object) -> ModelFile:
    """`arrays` has the weights by name or, from early releases, in the order of their making."""
    if lost := [key for key, value in kwargs.items() if value is LOST]:
        raise UserError(f"{name} has its policy's {lost[0]} as code, which is never run. Pass it in policy_kwargs.")
    settings = file.settings | {"policy": policy.__name__, "policy_kwargs": kwargs}
    spaces = {"observation_space": file.observation_space, "action_space": file.action_space}
    network = own_graphs.trace(file.algorithm, policy, settings | spaces).network
    file = dataclasses.replace(file, architecture=network.architecture, weights=weights_of(network), settings=settings)
    views = weight_names.views_of(file)
    named = dict(zip(views, arrays, strict=False)) if isinstance(arrays, list) else arrays

    misfit = f"{name} was not saved from the network that {policy.__name__} builds"
    if odd := [key for key in sorted(named.keys() ^ views.keys()) if key in views or not key.startswith(_COPIES)]:
        raise UserError(f"{misfit}: only one of the two has {odd[0]}.")
    for key, view in views.items():
        if np.shape(named[key]) != view.shape:
            raise UserError(f"{misfit}: {key} has the shape {np.shape(named[key])}, and not {view.shape}.")
        view[...] = named[key]
    say_once(f"{name} holds its network as code, which is never run. The script's own is taken in its place.")
    file.spare |= {key: array for key, array in named.items() if key not in views}
    return file
