"""A distribution that a script has written, as functions of its parameters."""

import contextlib
from typing import Any

from baselines_compat.legacy.policies import overrides
from baselines_compat.legacy.policies.tracing.trace import Trace, prefixed
from baselines_compat.legacy.tensorflow.api import Tensor, tf
from baselines_compat.legacy.tensorflow.to_torch import translation
from baselines_compat.tf_graphs.networks.distribution import DISTRIBUTION

_METHODS = ("neglogp", "logp", "entropy", "kl", "sample", "mode")


def is_own(distribution: Any) -> bool:
    return bool(overrides.replaced(type(distribution), _METHODS))


def _made_from(parameters: Tensor, trace: Trace) -> Any:
    """By the policy's type of distribution, if that makes this class."""
    own, kind = type(trace.distribution), getattr(trace.policy, "pdtype", None)
    from_flat = getattr(kind, "pdfromflat", None) or getattr(kind, "proba_distribution_from_flat", own)
    return made if type(made := from_flat(parameters)) is own else own(parameters)


def add_to(trace: Trace) -> None:
    """Training needs the probabilities and the entropy. The rest is kept where it can be translated."""
    flat, mode = trace.outputs["policy"], trace.distribution.mode()
    inputs = {name: tf.placeholder(flat.dtype, [None, *flat.shape[1:]]) for name in ("parameters", "old_parameters")}
    inputs["actions"] = tf.placeholder(mode.dtype, [None, *mode.shape[1:]])
    new, old = _made_from(inputs["parameters"], trace), _made_from(inputs["old_parameters"], trace)
    outputs = {"neglogp": new.neglogp(inputs["actions"]), "entropy": new.entropy()}
    for name, build in {"mode": new.mode, "sample": new.sample, "kl": lambda: old.kl(new)}.items():
        with contextlib.suppress(NotImplementedError, translation.Untranslatable):
            translation.translate(inputs, {name: (tensor := build())})
            outputs[name] = tensor
    trace.inputs |= prefixed(DISTRIBUTION, inputs)
    trace.outputs |= prefixed(DISTRIBUTION, outputs)
