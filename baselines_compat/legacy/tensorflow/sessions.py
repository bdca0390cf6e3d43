"""The old libraries' session helpers. Without TensorFlow they return a stand-in, since stock models need no session."""

import functools
import os
import weakref
from collections.abc import Callable
from typing import Any, TypeVar

from baselines_compat.legacy.tensorflow import api, stand_in
from baselines_compat.legacy.tensorflow.api import Session, tf
from baselines_compat.legacy.tensorflow.confinement import available_threads

T = TypeVar("T")

# Scripts add to it, so that `initialize` spares the variables that they have restored.
ALREADY_INITIALIZED: weakref.WeakSet[Any] = weakref.WeakSet()


def _config(num_cpu: int | None) -> Any:
    if num_cpu is None:
        num_cpu = int(os.environ.get("RCALL_NUM_CPU", available_threads()))
    return tf.ConfigProto(
        allow_soft_placement=True, inter_op_parallelism_threads=num_cpu, intra_op_parallelism_threads=num_cpu
    )


def make_openai_session(
    config: Any = None, num_cpu: int | None = None, make_default: bool = False, graph: Any = None
) -> Session:
    """baselines' `make_session`. In early releases, its first argument was the number of cores."""
    if not api.is_installed():
        return stand_in.session()
    if isinstance(config, int):
        # Given by position, the early `make_default` and `graph` each arrive one place too soon.
        if isinstance(make_default, tf.Graph):
            make_default, graph = False, make_default
        return make_session(config, make_default or bool(num_cpu), graph)
    kind = tf.InteractiveSession if make_default else tf.Session
    return kind(config=_config(num_cpu) if config is None else config, graph=graph)


def make_session(num_cpu: int | None = None, make_default: bool = False, graph: Any = None) -> Session:
    return make_openai_session(None, num_cpu, make_default, graph)


def single_threaded_session(make_default: bool = False, graph: Any = None) -> Session:
    return make_session(1, make_default, graph)


def get_session(config: Any = None) -> Session:
    """The default session, which is made if there is none."""
    if not api.is_installed():
        return stand_in.session()
    return tf.get_default_session() or make_openai_session(config, make_default=True)


def in_session(func: Callable[..., T]) -> Callable[..., T]:
    """A decorator that runs a function in a new session."""

    @functools.wraps(func)
    def wrapped(*args: Any, **kwargs: Any) -> T:
        with make_session():
            return func(*args, **kwargs)

    return wrapped


def initialize(sess: Session = None) -> Any:
    """Initialise the variables that no earlier call has."""
    if not api.is_installed():
        return stand_in.session()
    if not api.is_loaded():
        return None
    sess = sess or get_session()
    with sess.graph.as_default():
        fresh = [variable for variable in tf.global_variables() if variable not in ALREADY_INITIALIZED]
        sess.run(tf.variables_initializer(fresh))
    ALREADY_INITIALIZED.update(fresh)
    return None


def evaluate(expr: Any, feed_dict: dict | None = None) -> Any:
    return get_session().run(expr, feed_dict)
