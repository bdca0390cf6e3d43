"""A policy is replaced by a stock network only where that computes the same."""

import functools

import pytest
import torch
from gym import spaces
from stable_baselines.common import policies
from stable_baselines.sac.policies import MlpPolicy as SacPolicy

from baselines_compat.legacy.policies.general import architecture_of
from baselines_compat.legacy.tensorflow.errors import NeedsGraph
from baselines_compat.legacy.tensorflow.stand_in import StandIn
from baselines_compat.support.errors import UserError

tf = StandIn()


def describe(policy=policies.MlpPolicy, **kwargs):
    return architecture_of(policy, spaces.Box(-1, 1, (3,)), spaces.Box(-1, 1, (2,)), kwargs)


def named(name, function):
    function.__name__ = name
    return function


@pytest.mark.parametrize(
    ("function", "name"),
    [
        (tf.nn.leaky_relu, "leaky_relu"),
        (torch.nn.ELU, "elu"),
        (named("swish", lambda x: x * torch.sigmoid(x)), "swish"),
        (named("identity", lambda x: x), "identity"),
    ],
)
def test_stock_activations(function, name):
    assert describe(act_fun=function).activation == name


@pytest.mark.parametrize(
    "function",
    [
        tf.nn.softmax,
        lambda x: tf.nn.relu(x),
        functools.partial(tf.nn.leaky_relu, alpha=0.01),
        named("leaky_relu", lambda x: tf.nn.leaky_relu(x, alpha=0.01)),
        named("relu", lambda x: x.clamp(0, 100)),
        named("relu", lambda x: x + (x.relu() - x).detach()),
    ],
)
def test_other_activations_need_a_graph(function):
    with pytest.raises(NeedsGraph, match="activation"):
        describe(act_fun=function)


@pytest.mark.parametrize("function", ["gelu", torch.nn.GELU, torch.nn.functional.leaky_relu, None])
def test_an_activation_that_no_graph_could_use_is_refused(function):
    with pytest.raises(UserError, match="is not offered"):
        describe(act_fun=function)


class Reads(policies.MlpPolicy):
    def __init__(self, *args):
        super().__init__(*args)
        self.logits = self._policy


class Assigns(policies.MlpPolicy):
    def __init__(self, *args):
        super().__init__(*args)
        self._pdtype = object()


@pytest.mark.parametrize(
    ("policy", "kwargs"),
    [
        (Reads, {}),
        (Assigns, {}),
        (policies.ActorCriticPolicy, {}),
        (type("SetsUp", (policies.MlpPolicy,), {"_setup_init": print}), {}),
        (type("Encodes", (policies.MlpPolicy,), {"processed_obs": property(print)}), {}),
        (type("Criticises", (SacPolicy,), {"make_critics": print}), {}),
        (policies.CnnPolicy, {"pad": "SAME"}),
        (policies.CnnLstmPolicy, {"cnn_extractor": lambda images, width: images, "width": 3}),
    ],
)
def test_policies_that_need_a_graph(policy, kwargs):
    with pytest.raises(NeedsGraph, match=r"baselines-compat\[tensorflow\]"):
        describe(policy, **kwargs)


def test_an_early_subclass_that_only_chooses_arguments_needs_none():
    class Early(policies.FeedForwardPolicy):
        def __init__(self, *args):
            policies.FeedForwardPolicy.__init__(self, *args, layers=[5], feature_extraction="mlp")
            self.initial_state = None

    assert describe(Early).actor == (5,)
