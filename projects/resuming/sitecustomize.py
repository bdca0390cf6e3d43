"""Loaded as Python starts: seeds what a project leaves unseeded, and prints a digest of its weights after each update.

An update is a step of a torch optimiser, or a run of a TensorFlow operation. For a project that has neither, WEIGHTS is
an expression for its arrays, which is evaluated wherever the project resets its env.
"""

import contextlib
import hashlib
import os
import random
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

from wrapt import when_imported


def report(arrays: Iterable[Any]) -> None:
    digest = hashlib.sha1()
    for array in arrays:
        digest.update((array.detach().numpy() if hasattr(array, "detach") else array).tobytes())
    os.write(2, f"weights={digest.hexdigest()}\n".encode())


def after(owner: type, name: str, hook: Callable[..., None]) -> None:
    """Call `hook` after each call of a method, with the same arguments."""
    method = getattr(owner, name)

    def hooked(*args: Any, **kwargs: Any) -> Any:
        result = method(*args, **kwargs)
        hook(*args, **kwargs)
        return result

    setattr(owner, name, hooked)


@when_imported("atari_py")
@when_imported("gym")
def seed_streams(module: ModuleType) -> None:
    """This waits for the project's own imports, since --checkpoint-dir seeds these streams before its first line."""
    import numpy as np

    random.seed(0)
    np.random.seed(0)


@when_imported("gym")
def watch_gym(gym: ModuleType) -> None:
    from baselines_compat.envs import seeding, time_limit

    create_seed = seeding.create_seed
    seeding.create_seed = lambda a=None, max_bytes=8: create_seed(0 if a is None else a, max_bytes)

    def on_reset(env: object) -> None:
        caller = sys._getframe(2)
        report(eval(os.environ["WEIGHTS"], {**caller.f_globals, **caller.f_locals}))

    if os.environ.get("WEIGHTS"):
        after(time_limit.TimeLimit, "reset", on_reset)


@when_imported("torch")
def watch_torch(torch: ModuleType) -> None:
    from torch.optim.optimizer import register_optimizer_step_post_hook

    from baselines_compat.legacy.era import restoring

    def on_step(optimizer: Any, *_: object) -> None:
        report(weight for group in optimizer.param_groups for weight in group["params"])

    # --checkpoint-dir is about to seed torch from entropy, and this seed must come after that one.
    seed_from_entropy = restoring.on_load.get("torch", id)
    restoring.on_load["torch"] = lambda module: (seed_from_entropy(module), torch.manual_seed(0))
    register_optimizer_step_post_hook(on_step)


@when_imported("tensorflow")
def watch_tensorflow(tf: ModuleType) -> None:
    from tensorflow.python.client.session import BaseSession

    run = BaseSession.run

    def report_session(session: Any) -> None:
        with contextlib.suppress(tf.errors.FailedPreconditionError):  # Some variables may have no value yet.
            report(run(session, session.graph.get_collection("trainable_variables")))

    def on_run(session: Any, fetches: Any, *_: object, **__: object) -> None:
        if any(isinstance(fetch, tf.Operation) for fetch in tf.nest.flatten(fetches)):
            report_session(session)

    @when_imported("tf_keras.src.backend")
    def watch_keras(backend: ModuleType) -> None:
        def on_call(function: Any, inputs: object) -> None:
            if function.updates_op.control_inputs and function.name == "train_function":
                report_session(function._session)

        after(backend.GraphExecutionFunction, "__call__", on_call)

    after(tf.Graph, "__init__", lambda graph: setattr(graph, "seed", 0))
    after(BaseSession, "run", on_run)
