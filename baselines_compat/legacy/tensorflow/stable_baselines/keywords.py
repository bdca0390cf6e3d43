"""Helpers that both libraries have, under stable-baselines' names for their arguments."""

import functools
from collections.abc import Callable
from typing import Any

from baselines_compat.legacy.tensorflow import layers, losses, variables


def _with_keywords(function: Callable[..., Any], **own_names: str) -> Callable[..., Any]:
    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{own_names.get(name, name): value for name, value in kwargs.items()})

    return call


avg_norm = _with_keywords(losses.avg_norm, tensor="t")
calc_entropy_softmax = _with_keywords(losses.entropy_of_probabilities, action_proba="p0")
check_shape = _with_keywords(losses.check_shape, tensors="ts")
get_by_index = _with_keywords(losses.get_by_index, input_tensor="x")
gradient_add = _with_keywords(losses.gradient_add, grad_1="g1", grad_2="g2")
huber_loss = _with_keywords(losses.huber_loss, tensor="x")
q_explained_variance = _with_keywords(losses.q_explained_variance, q_pred="qpred", q_true="q")

leaky_relu = _with_keywords(layers.lrelu, tensor="x")

display_var_info = _with_keywords(variables.display_var_info, _vars="vars")
intprod = _with_keywords(variables.intprod, tensor="x")
numel = _with_keywords(variables.numel, tensor="x")
var_shape = _with_keywords(variables.var_shape, tensor="x")
