"""The random streams of eager execution.

Under a global seed, each call takes a second seed from a stream of Python's. TensorFlow keeps one kernel for each pair
of seeds, so a pair that comes again, as an operation's own seed does, goes on where it was.
"""

import collections
import json
import random
from typing import Any

import numpy as np

from baselines_compat.checkpoints.objects.kinds.base import Fields
from baselines_compat.legacy.tensorflow.api import tf
from baselines_compat.legacy.tensorflow.patching import around
from baselines_compat.legacy.tensorflow.resume import draws, plumbing

_FUNCTIONS = {
    "random_uniform": "RandomUniform",
    "random_uniform_int": "RandomUniformInt",
    "random_standard_normal": "RandomStandardNormal",
    "truncated_normal": "TruncatedNormal",
    "random_gamma": "RandomGamma",
    "random_poisson_v2": "RandomPoissonV2",
    "multinomial": "Multinomial",
    "random_shuffle": "RandomShuffle",
}
# The steps of each kernel, and those that a restored one must still take before its next use.
_steps: collections.Counter[str] = collections.Counter()
_behind: dict[str, int] = {}
_marks = plumbing.Marks()


def _context() -> Any:
    from tensorflow.python.eager import context

    return context.context()


def read() -> Fields:
    if not tf.executing_eagerly():
        return {}
    stream = None if _context()._seed is None else _context()._rng.getstate()
    return {"eager": json.dumps([_context()._seed, stream, _steps], default=int)} | _marks.by_name


def write(name: str, value: str) -> None:
    if not tf.executing_eagerly():
        tf.enable_eager_execution()
    seed, stream, steps = json.loads(value)
    _context()._set_global_seed(seed)  # This drops the kernels.
    if stream is not None:
        _context()._rng = random.Random()
        _context()._rng.setstate((stream[0], tuple(stream[1]), stream[2]))
    _steps.update(steps)
    _behind.update(steps)


def _count(function: str, type: str) -> None:
    from tensorflow.python.ops import gen_random_ops

    @around(gen_random_ops, function)
    def draw(original: Any, *args: Any, **attrs: Any) -> Any:
        if not (attrs.get("seed") or attrs.get("seed2")) or not tf.executing_eagerly():
            return original(*args, **attrs)
        # The result's type may follow the inputs.
        inputs = [tf.convert_to_tensor(value) for value in args if not isinstance(value, tf.DType)]
        dtypes, rest = [tensor.dtype for tensor in inputs], args[len(inputs) :]
        settings = [*dtypes, *rest, *(value for name, value in sorted(attrs.items()) if name != "name")]
        kernel = " ".join([type, *(str(getattr(value, "name", value)) for value in settings)])
        for values in draws.inputs_for(type, dtypes, _behind.pop(kernel, 0)):
            original(*values, *rest, **attrs)
        result = original(*inputs, *rest, **attrs)
        _steps[kernel] += int(draws.steps_of(type, np.array(result.shape.as_list(), np.int64), np))
        return result


def _is_seeded(function: Any) -> bool:
    nodes = function.cached_definition.node_def
    return any(map(draws.is_seeded, nodes)) or any(map(_is_seeded, function.children))


def watch() -> None:
    from tensorflow.python.eager.context import Context
    from tensorflow.python.eager.polymorphic_function.atomic_function import AtomicFunction
    from tensorflow.python.ops import gen_random_ops

    for function, type in _FUNCTIONS.items():
        _count(function, type)
    is_seeded: dict[bytes, bool] = {}

    @around(AtomicFunction, "call_flat")
    def call(original: Any, function: Any, *args: Any) -> Any:
        if function.name not in is_seeded:
            is_seeded[function.name] = _is_seeded(function)
        if is_seeded[function.name] and tf.executing_eagerly():
            _marks.touch("seeded draws in a tf.function")
        return original(function, *args)

    @around(gen_random_ops, "parameterized_truncated_normal")
    def draw_uncounted(original: Any, *args: Any, **attrs: Any) -> Any:
        if attrs.get("seed") and tf.executing_eagerly():
            _marks.touch("ParameterizedTruncatedNormal")
        return original(*args, **attrs)

    @around(Context, "_set_global_seed")
    def set_seed(original: Any, context: Any, seed: Any) -> None:
        original(context, seed)
        _steps.clear()
        _behind.clear()
