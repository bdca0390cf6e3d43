"""Keeps every session on the CPU and within this rank's cores, and lets none hang a forked worker."""

import contextlib
import functools
import os
import weakref
from typing import Any, NoReturn

from baselines_compat.parallel import cores
from baselines_compat.support.errors import UserError

# The GPU is hidden from TensorFlow alone, which CUDA_VISIBLE_DEVICES could not do. It reads this on import.
CPU_ONLY = {"TF_ENABLED_DEVICE_TYPES": "CPU"}
_CALLERS_THREAD = -1
_sessions: weakref.WeakSet[Any] = weakref.WeakSet()
# Running, closing or deleting one of these would wait for threads that the fork has lost.
_inherited: set[Any] = set()


def available_threads() -> int:
    return int(min(cores.whole_cores(cores.core_share()), cores.thread_limit()))


def _confined(config: Any) -> Any:
    """A copy of a session's config. A script may ask for fewer threads than this rank has, but not for more."""
    confined = type(config)()
    confined.CopyFrom(config)
    # An installed library may have imported TensorFlow first, with the GPU in sight.
    confined.device_count["GPU"] = 0
    confined.gpu_options.Clear()
    confined.allow_soft_placement = True

    available = available_threads()
    asked = config.intra_op_parallelism_threads
    confined.intra_op_parallelism_threads = min(asked, available) if asked > 0 else available
    # The pool that would run a graph's operations side by side belongs to the process, and a fork loses its threads.
    confined.inter_op_parallelism_threads = _CALLERS_THREAD
    confined.use_per_session_threads = False
    confined.ClearField("session_inter_op_thread_pool")
    return confined


def confine_eager_threads(v1: Any) -> None:
    with contextlib.suppress(RuntimeError):  # An installed library has already run an operation.
        v1.config.threading.set_intra_op_parallelism_threads(available_threads())


def _refuse_to_run(*args: object, **kwargs: object) -> NoReturn:
    raise UserError(
        "This TensorFlow session was opened before this process was forked, and would wait for ever for its threads. "
        "Open the session in the function that makes the env, or use DummyVecEnv."
    )


def _refuse_cudnn(layer: Any, *args: object, **kwargs: object) -> NoReturn:
    raise UserError(
        f"{type(layer).__name__} needs a GPU, and TensorFlow runs only on the CPU here. Use LSTM or GRU with "
        "recurrent_activation='sigmoid', and for GRU also reset_after=True. Those compute the same function."
    )


def refuse_gpu_layers(v1: Any) -> None:
    v1.keras.layers.CuDNNLSTM.__init__ = v1.keras.layers.CuDNNGRU.__init__ = _refuse_cudnn


def is_inherited(session: Any) -> bool:
    return session in _inherited


def _disown_sessions() -> None:
    _inherited.update(_sessions)
    for session in _inherited:
        session._call_tf_sessionrun = session._make_callable_from_options = _refuse_to_run


def confine_sessions() -> None:
    """Keras and `tf.train` open sessions of their own, so this goes into the class that all sessions derive from."""
    from tensorflow.core.protobuf.config_pb2 import ConfigProto
    from tensorflow.python.client.session import BaseSession
    from tensorflow.python.eager.context import context

    # Each session then has its own pool for the work within an operation, so one opened after a fork has threads.
    os.environ["TF_OVERRIDE_GLOBAL_THREADPOOL"] = "1"
    open_session, close_session = BaseSession.__init__, BaseSession.close

    @functools.wraps(open_session)
    def open_confined(session: Any, target: str = "", graph: Any = None, config: Any = None) -> None:
        config = context().config if config is None else config
        # A server's session runs elsewhere, and TensorFlow has its own error for what is no config.
        if target or not isinstance(config, ConfigProto):
            return open_session(session, target, graph, config)
        open_session(session, target, graph, _confined(config))
        _sessions.add(session)

    @functools.wraps(close_session)
    def close_unless_inherited(session: Any) -> None:
        if is_inherited(session):
            session._closed = True
        close_session(session)

    BaseSession.__init__, BaseSession.close = open_confined, close_unless_inherited
    os.register_at_fork(after_in_child=_disown_sessions)
