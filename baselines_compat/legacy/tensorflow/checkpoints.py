"""The values of a script's own variables, and TensorFlow's checkpoints."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from baselines_compat.legacy.tensorflow import api
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.running_stats import TfRunningMeanStd
from baselines_compat.legacy.tensorflow.sessions import get_session
from baselines_compat.legacy.tensorflow.variables import feed_initializers
from baselines_compat.support.errors import UserError

# A list, or a mapping from the names to use in a file, as `tf.train.Saver` takes it. None is all of them.
Variables = Iterable[Any] | Mapping[str, Any] | None


def _session(sess: object) -> Any:
    """A stock model's `sess` is not TensorFlow's, and holds none of the script's variables."""
    return sess if isinstance(sess, tf.Session | tf.InteractiveSession) else tf.get_default_session()


def graph_of(sess: object = None) -> Any:
    return session.graph if (session := _session(sess)) else tf.get_default_graph()


def by_name(sess: object = None, variables: Variables = None) -> dict[str, Tensor]:
    """TensorFlow's variables among those listed."""
    if not api.is_loaded():
        return {}
    if isinstance(variables, Mapping):
        return {f"{name}:0": variable for name, variable in variables.items()}
    if variables is None:
        variables = graph_of(sess).get_collection(tf.GraphKeys.GLOBAL_VARIABLES)
    return {variable.name: variable for variable in variables if isinstance(variable, tf.Variable)}


def arrays(sess: object = None, variables: Variables = None) -> dict[str, np.ndarray]:
    chosen = by_name(sess, variables)
    if not chosen or not (session := _session(sess)):
        return {}
    return {name: np.array(value) for name, value in session.run(chosen).items()}


def assign(arrays: Mapping[str, Any], sess: object = None, variables: Variables = None) -> None:
    """Set each variable to the array of its name. If one is missing or does not fit, none is set."""
    if not (chosen := by_name(sess, variables)):
        return
    for name, variable in chosen.items():
        if name not in arrays:
            raise UserError(f"The saved variables lack {name}. To load only some, list them.")
        if not variable.shape.is_compatible_with(shape := np.shape(arrays[name])):
            raise UserError(f"{name} has the shape {variable.shape}, and was saved with {shape}.")
    session = _session(sess) or get_session()
    feed_initializers(session.run, [(variable, arrays[name]) for name, variable in chosen.items()])
    for statistics in session.graph.get_collection(TfRunningMeanStd.COLLECTION):
        if statistics.sess is session and statistics._mean.name in chosen:
            statistics._set_mean_var_count()


def is_checkpoint(path: str | os.PathLike) -> bool:
    return os.path.isfile(f"{os.fspath(path)}.index")


def write_checkpoint(path: str | os.PathLike, sess: object = None, variables: Variables = None) -> None:
    """What `tf.train.Saver` restores, and `tf.train.latest_checkpoint` finds."""
    session = _session(sess)
    chosen = {name.removesuffix(":0"): variable for name, variable in by_name(sess, variables).items()}
    with session.graph.as_default():
        tf.train.Saver(chosen).save(session, os.fspath(path))


def read_checkpoint(path: str | os.PathLike) -> dict[str, np.ndarray]:
    if not api.is_installed():
        advice = "To read it, run pip install 'baselines-compat[tensorflow]'."
        raise UserError(f"{path} is a TensorFlow checkpoint. {advice}")
    try:
        reader = tf.train.NewCheckpointReader(os.fspath(path))
        types = reader.get_variable_to_dtype_map()
        return {f"{name}:0": np.array(reader.get_tensor(name)) for name in sorted(types) if types[name] != tf.string}
    except (tf.errors.OpError, IndexError, RuntimeError) as error:
        raise UserError(f"The TensorFlow checkpoint {path} cannot be read: {error}") from None
