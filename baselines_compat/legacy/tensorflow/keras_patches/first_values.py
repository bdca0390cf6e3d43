"""The package `keras` seeded first weights from numpy, and initialised all variables of a graph, not only its own."""

import copy
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow.patching import around

# Whether the script builds with that package. Its layers are `tf.keras`'s, so this holds for both.
is_wanted = False


def restore(v1: Any) -> None:
    from tf_keras.src import backend
    from tf_keras.src.engine import base_layer_v1

    @around(base_layer_v1.Layer, "add_weight")
    def add_seeded_weight(original: Any, layer: Any, *args: Any, **keywords: Any) -> Any:
        if is_wanted and "getter" not in keywords:  # Only `tf.layers` passes a getter.
            initializer = v1.keras.initializers.get(keywords.get("initializer"))
            if getattr(initializer, "seed", 0) is None:
                keywords["initializer"] = copy.copy(initializer)
                keywords["initializer"].seed = np.random.randint(10**7)
        return original(layer, *args, **keywords)

    @around(backend, "_get_variables")
    def all_variables(original: Any, graph: Any) -> Any:
        own = original(graph)
        return {*own, *graph.get_collection(v1.GraphKeys.GLOBAL_VARIABLES)} if is_wanted else own
