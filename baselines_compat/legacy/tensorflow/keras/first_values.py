"""The package `keras` seeded first weights from numpy, and initialised all variables of a graph, not only its own."""

import copy
import functools
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow.patching import around


def _add_seeded_weight(original: Any, layer: Any, *args: Any, **keywords: Any) -> Any:
    initializer = api.tf.keras.initializers.get(keywords.get("initializer"))
    # Only `tf.layers` passes a getter.
    if getattr(initializer, "seed", 0) is None and "getter" not in keywords:
        keywords["initializer"] = copy.copy(initializer)
        keywords["initializer"].seed = np.random.randint(10**7)
    return original(layer, *args, **keywords)


def _all_variables(original: Any, graph: Any) -> set:
    return {*original(graph), *graph.get_collection(api.tf.GraphKeys.GLOBAL_VARIABLES)}


@functools.cache
def begin() -> None:
    api.load()
    from tf_keras.src import backend
    from tf_keras.src.engine import base_layer_v1

    around(base_layer_v1.Layer, "add_weight")(_add_seeded_weight)
    around(backend, "_get_variables")(_all_variables)
