"""What a checkpoint of a script holds of TensorFlow and Keras.

It has the variables of sessions and of eager code, the place of each seeded random operation in its stream, and what
Keras builds at first use. Queues, iterators, seeded draws inside a `tf.function`, and variables that a loop adds to a
graph are named as losses.
"""

import functools

from baselines_compat.checkpoints.objects import extensions
from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow.resume import (
    classification,
    eager_draws,
    first_use,
    optimizers,
    own_files,
    runs,
)
from baselines_compat.legacy.tensorflow.resume.graphs import TensorFlow
from baselines_compat.vec import inheritance


@functools.cache
def begin() -> None:
    """From now on, checkpoints cover TensorFlow. This does not load it."""
    extensions.classifiers.append(classification.kinds_of)
    extensions.roots["tensorflow"] = TensorFlow()
    inheritance.on_start.append(begin)
    if api.is_loaded():
        _watch()
    else:
        api.on_load.append(_watch)


def _watch() -> None:
    for module in (runs, eager_draws, first_use, optimizers, own_files):
        module.watch()
