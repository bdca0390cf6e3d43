"""Compiled steps, against the plain calls that they stand for."""

import os
import shutil
import types

import gym
import numpy as np
import pytest
import stable_baselines
import torch

from baselines_compat.optimization import kernel, tape
from baselines_compat.optimization.graph import Graph
from baselines_compat.optimization.recording import CannotRecord, Recording
from baselines_compat.support import notices
from baselines_compat.support.errors import UserError
from tests.helpers import need
from tests.launchers.test_algorithms import assert_same_but_for_rounding, assert_same_run, several
from tests.optimization.test_tape import SMALL

VARIABLE = "BASELINES_COMPAT_COMPILE"
OTHERS = [
    ("ACER", "MlpPolicy", "CartPole-v1", {"n_steps": 4, "replay_start": 8}),
    ("ACKTR", "MlpPolicy", "Pendulum-v0", {"n_steps": 8, "learning_rate": 0.01}),
]


@pytest.fixture
def plays(monkeypatch):
    """torch itself plays each graph, since compiling one takes many seconds. This counts the plays."""
    counted = []

    def interpreted(recording):
        graph = Graph(recording)
        play = torch.no_grad()(lambda tensors: counted.append(1) or graph.module(*tensors))
        return kernel.Kernel(types.SimpleNamespace(run=play), recording, graph.state)

    monkeypatch.setattr(tape, "kernel_for", interpreted)
    return counted


def sac(**settings):
    return stable_baselines.SAC("MlpPolicy", gym.make("Pendulum-v0"), seed=0, learning_starts=64, **settings)


@pytest.mark.parametrize(("name", "policy", "env", "settings"), SMALL + OTHERS)
def test_a_graph_trains_as_the_plain_calls_do(monkeypatch, plays, name, policy, env, settings):
    weights = {}
    for mode in ("never", "always"):
        assert not plays
        monkeypatch.setenv(VARIABLE, mode)
        model = getattr(stable_baselines, name)(policy, gym.make(env), seed=0, **settings)
        weights[mode] = model.learn(48).get_parameters()
    assert len(plays) > 5
    for key, plain in weights["never"].items():
        np.testing.assert_allclose(weights["always"][key], plain, atol=1e-4, err_msg=key)


@pytest.mark.parametrize(
    ("total", "settings", "compiles"),
    [
        (149_000, {}, False),
        (150_000, {}, True),
        (150_000, {"train_freq": 2}, False),
        (75_000, {"gradient_steps": 2}, True),
    ],
)
def test_the_planned_gradient_steps_decide(monkeypatch, plays, total, settings, compiles):
    monkeypatch.delenv(VARIABLE)
    model = sac(**settings)
    model.learn(total, lambda *_: model.num_timesteps < 70)
    assert len(plays) == compiles * model.learner.updates and model.learner.updates


def test_a_callback_that_changes_a_setting_gets_it_without_compiling_again(monkeypatch, plays):
    def anneal(*_):
        if model.num_timesteps >= 70:
            model.gamma -= 0.01
            counts.append(len(plays))

    monkeypatch.setenv(VARIABLE, "always")
    model, counts = sac(), []
    model.learn(80, anneal)
    assert 0 < counts[0] == len(plays)
    assert model.learner.config.gamma < 0.9


def test_an_unknown_mode_is_refused(monkeypatch):
    monkeypatch.setenv(VARIABLE, "1")
    with pytest.raises(UserError, match="auto, always or never"):
        sac().learn(1)


def test_memory_that_the_compiler_could_not_follow_is_refused():
    flat = torch.zeros(4)
    half = flat[:2]

    def overlapping(inputs):
        flat.fill_(1)
        return {"y": half + inputs[0]}

    def by_memory(inputs):
        return {"y": torch.from_dlpack(torch.to_dlpack(2 * inputs[0])) + 1}

    for function, cause in ((overlapping, "overlap"), (by_memory, "through its memory")):
        recording = Recording(function, [torch.ones(2)])
        with pytest.raises(CannotRecord, match=cause):
            Graph(recording)


@pytest.mark.parametrize(
    ("fault", "cause"), [("compiler", "there is no no-such-compiler"), ("cache", "Not a directory")]
)
def test_a_training_that_cannot_compile_says_why_and_goes_on(monkeypatch, tmp_path, capfd, fault, cause):
    plain = sac().learn(70).get_parameters()
    (tmp_path / "cache").touch()
    monkeypatch.setattr(notices, "_said", set())
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / fault))
    monkeypatch.setenv("CXX", "no-such-compiler" if fault == "compiler" else "true")
    monkeypatch.setenv(VARIABLE, "always")
    np.testing.assert_equal(sac().learn(70).get_parameters(), plain)
    assert capfd.readouterr().err.count(cause) == 1


def test_compiled_ranks_share_their_libraries_and_resume_exactly_without_a_compiler(tmp_path):
    need(shutil.which(os.environ.get("CXX", "g++")), "a C++ compiler")
    job = "run_gym --env Pendulum-v0 --num-envs 4 --num-timesteps 1600 --n-steps 100 --nminibatches 2 --noptepochs 2"
    whole, stopped, plain = (f"{job} --log-dir {tmp_path / name}" for name in ("whole", "stopped", "plain"))
    env = {VARIABLE: "always", "XDG_CACHE_HOME": str(tmp_path / "cache")}
    ((output, status),) = several([(whole,)], ranks=2, env=env)
    assert status == 0 and "not compiled" not in output
    assert len(list(tmp_path.glob("cache/*/*.so"))) == 2  # One acts, and one takes the gradient.

    results = several([(stopped, "SIGUSR1", 500), (stopped,)], ranks=2, env=env | {"CXX": "no-such-compiler"})
    assert all("not compiled" not in output for output, _ in results)
    assert "Resuming" in results[1][0]
    assert_same_run(tmp_path / "whole", tmp_path / "stopped")
    several([(plain,)], ranks=2)
    assert_same_but_for_rounding(tmp_path / "whole", tmp_path / "plain")
