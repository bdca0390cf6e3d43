"""An env class, its arguments, wrappers, layers and an extractor, from the command line to `evaluate`."""

import argparse
import dataclasses
import shlex
import sys

import numpy as np
import pytest

from baselines_compat import envs
from baselines_compat.algorithms.table import ALGORITHMS
from baselines_compat.envs.core import TRUNCATED
from baselines_compat.envs.spaces import Box, Discrete
from baselines_compat.legacy.model_files import models
from baselines_compat.logs.monitor import Monitor
from baselines_compat.networks.kinds import build
from baselines_compat.support.errors import UserError
from launchers.evaluate import __main__ as evaluate
from launchers.evaluate.player import Player
from launchers.evaluate.subject import open_as_asked, open_subject
from launchers.job import flags, settings
from launchers.presets import calls
from launchers.presets.atari import Atari
from launchers.presets.gym import Gym, Robotics
from launchers.sweep.checks.of_launcher import LauncherSweep
from tests.helpers import rows
from tests.launchers.test_algorithms import assert_same_run, several

OWN = "tests.launchers.users_parts"
JOB = "--num-envs 2 --num-timesteps 120 --workers 0 --report-every 40"
CASES = {
    "old": f"run_gym --algo a2c --env {OWN}:Old --env-arg pay=3 --env-arg path=a/b.txt --frame-stack 3 "
    f"--wrapper TimeLimit(max_episode_steps=7) --wrapper {OWN}:Bonus(scale=2,table='c/d') "
    f"--extractor {OWN}:features(width=5) --shared-layers 4",
    "new": f"run_gym --algo td3 --env {OWN}:New --env-arg length=9 --wrapper {OWN}:Twice(pay=2) --layers 8 "
    f"--extractor {OWN}:features(width=3) --learning-starts 20 --train-freq 8 --batch-size 8 --report-every 30",
    "atari": f"run_atari --algo a2c --env PongNoFrameskip-v4 --size 36 --max-steps 60 --env-arg difficulty=1 "
    f"--wrapper {OWN}:Twice --wrapper {OWN}:Bonus --extractor none --layers 2",
    "hopper": f"run_mujoco --algo trpo --env Hopper-v2 --n-steps 20 --nminibatches 2 --vf-iters 1 --shared-layers 8 "
    f"--wrapper TimeFeatureWrapper --wrapper {OWN}:Bonus",
}


def asked(command, preset=None):
    words, preset = shlex.split(command), preset or Gym()
    args = flags.make_parser(preset, flags.split_algo(words)[0]).parse_args(words)
    return settings.from_arguments(preset, args)


def made(command, preset=None):
    chosen = asked(command, preset)
    return chosen.preset.make_env(chosen.env, chosen.flat(), 0, lambda env: Monitor(env, None))


def subject_of(*words):
    return open_as_asked(evaluate.make_parser().parse_args(map(str, words)))


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("own")
    commands = []
    for name, command in CASES.items():
        job = f"{command} {JOB} --log-dir {root}/{name}"
        commands += [(f"{job}-parts", "SIGUSR1", 40), (job,), (f"{job}-parts",)]
    said = several(commands, ranks=2)
    assert [status for _, status in said] == [0] * len(commands), said
    assert ["Resuming" in text for text, _ in said] == [False, False, True] * len(CASES)
    assert not any("could not be restored" in text for text, _ in said)
    return root


@pytest.mark.parametrize("name", CASES)
def test_a_run_resumes_exactly(runs, name):
    assert_same_run(runs / name, runs / f"{name}-parts")


def test_the_monitor_has_the_wrappers_episodes_and_the_envs_rewards(runs):
    assert {(row["r"], row["l"]) for row in rows(runs / "old/0.monitor.csv")} == {("21.0", "7")}
    assert {(row["r"], row["l"]) for row in rows(runs / "new/1.monitor.csv")} == {("18.0", "5")}


def test_the_algorithm_gets_the_wrappers_rewards_in_their_order():
    clip, offset = "gymnasium.wrappers:ClipReward(min_reward=5)", "DoneOnSuccessWrapper(reward_offset=2)"
    for first, second, reward in [(clip, offset, 7), (offset, clip, 5)]:
        env = made(f"--env {OWN}:Old --wrapper {first} --wrapper {second}")
        env.reset()
        assert env.step(0)[1] == reward


def test_evaluate_names_the_flags_that_it_needs_and_plays_with_them(runs, monkeypatch):
    monkeypatch.delitem(sys.modules, OWN, raising=False)
    with pytest.raises(UserError, match="If you trust them") as refusal:
        subject_of(runs / "old")
    assert OWN not in sys.modules
    needed = shlex.split(str(refusal.value).partition(", add ")[2])
    assert needed[::2] == ["--import", "--env-arg", "--wrapper", "--extractor"]
    for more, score in [([], 21), (["--env-arg", "pay=-1"], -7), (["--wrapper", "TimeLimit(max_episode_steps=2)"], 6)]:
        assert Player(subject_of(runs / "old", *needed, *more)).play(f"{OWN}:Old", 0)["return"] == score
    with pytest.raises(UserError, match="add --wrapper .*Bonus.table="):
        subject_of(runs / "old", *needed[:5], f"{OWN}:Bonus", *needed[6:])
    with pytest.raises(UserError, match="no use for --extractor Old"):
        subject_of(runs / "old", *needed, "--extractor", f"{OWN}:Old")


def test_a_report_plays_each_model_with_its_own_values(runs):
    given = {"wrappers": [f"{OWN}:Twice(pay=5)", f"{OWN}:Twice"], "env_args": ["length=2"], "imports": [OWN]}
    subject = open_subject(runs / "new", argparse.Namespace(**given, extractors=[f"{OWN}:features"], as_trained=True))
    assert Player(subject).play(f"{OWN}:New", 0)["return"] == 18


def test_an_atari_model_is_played_with_its_game_and_wrappers(runs):
    subject = subject_of(runs / "atari", "--wrapper", f"{OWN}:Twice", "--without", "Bonus")
    assert (subject.options["env_arg"], subject.options["wrapper"]) == (["difficulty=1"], [f"{OWN}:Twice"])
    plain = subject_of(runs / "atari", "--without", "Twice", "--without", "Bonus")
    frames = [Player(each, horizon=3).play("PongNoFrameskip-v4", 0)["frames"] for each in (subject, plain)]
    assert frames[0] - frames[1] == 3 * 4


@pytest.mark.parametrize(
    "stored", [{"wrapper": ["os:system(command='ls')"]}, {"wrapper": ["this"]}, {"env": "os:system", "wrapper": []}]
)
def test_a_file_cannot_choose_what_runs(runs, tmp_path, stored):
    file = models.read(runs / "hopper/model.zip")
    dataclasses.replace(file, settings=file.settings | stored).save(tmp_path / "model.zip")
    with pytest.raises(UserError, match="If you trust them|--wrapper this is not one of|no such class"):
        Player(open_subject(tmp_path)).play("Hopper-v2", 0)
    assert "this" not in sys.modules


@pytest.mark.parametrize("algo", ALGORITHMS)
def test_every_algorithm_takes_layers_and_an_activation(algo):
    is_continuous = algo in ("sac", "td3", "ddpg")
    more = {"dqn": "--dueling"}.get(algo, "") + " --shared-layers 19" * (not is_continuous)
    chosen = asked(f"--algo {algo} --layers 11 13 --critic-layers 17 --activation elu {more}")
    space = Box(-1, 1, (3,))
    network = build(space, Box(-1, 1, (2,)) if is_continuous else Discrete(2), chosen.architecture(space))
    widths = {len(part) for name, part in network.named_parameters() if name.endswith("bias")}
    assert widths - {1, 2} == {11, 13, 17} | (set() if is_continuous else {19})
    assert network.architecture.activation == "elu"


def test_only_images_are_scaled_for_a_users_extractor():
    chosen = asked(f"--extractor '{OWN}:features(width=2)' --no-normalize")
    space = Box(-8, 8, (1,))
    assert build(space, Discrete(2), chosen.architecture(space)).encode([[4.0]]).item() == 4
    assert chosen.architecture(Box(0, 255, (40, 40, 1), np.uint8)).divisor is None


def test_frames_are_stacked_after_zeros():
    env = made(f"--env {OWN}:Old --frame-stack 2")
    first = env.reset()
    assert first[:2].tolist() == [0, 0] and env.step(0)[0][:2].tolist() == first[2:].tolist()


def test_the_time_feature_counts_down_to_the_envs_limit():
    env = made("--env Pendulum-v0 --wrapper TimeFeatureWrapper --wrapper 'TimeLimit(max_episode_steps=200)'")
    assert env.reset()[-1] == 1
    steps = [env.step([0.0]) for _ in range(200)]
    assert (steps[49][0][-1], steps[-1][0][-1], steps[-1][3][TRUNCATED]) == (0.75, 0, True)


def test_hindsight_gets_the_wrappers_rewards():
    command = "--algo sac --her --env tests.launchers.own_env:Walk-v0"
    goal = np.zeros(envs.make(asked(command).env).observation_space["desired_goal"].shape)
    plain, offset = (made(command + more, Robotics()) for more in ("", " --wrapper DoneOnSuccessWrapper"))
    rewards = []
    for env in (plain, offset):
        env.reset()
        rewards.append(env.compute_reward(goal, goal, env.step(env.action_space.high)[3]))
    assert rewards[1] == rewards[0] + 1


@pytest.mark.parametrize(
    ("text", "value"),
    [("1e-3", 0.001), ("-2", -2), ("False", False), ("8x8", "8x8"), ("'3'", "3"), ("a/b.xml", "a/b.xml")]
    + [("(1, [2.0, None])", (1, [2.0, None])), ("{'a': 'b=c'}", {"a": "b=c"})],
)
def test_a_value_keeps_its_type(text, value):
    (stored,) = calls.written(calls.arguments([f"x={text}"]))
    assert repr(calls.argument(stored)) == repr(("x", value))


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("--env-arg slippery=false", "must be a number, True, False"),
        ("--env-arg x=print(1)", "must be a number"),
        ("--env-arg x=1e999", "must be a number"),
        ("--env-arg x", "NAME=VALUE"),
        ("--env-arg x=1 --env-arg x=2", "twice"),
        ("--env-arg colour=3", "CartPole-v1 .--env-arg. do not fit.*colour"),
        (f"--env {OWN}:New", "do not fit.*length"),
        (f"--env {OWN}:features", "no such class"),
        (f"--wrapper {OWN}:Bonus(3)", "not of the form"),
        (f"--wrapper {OWN}:Bonus(scale=1)(scale=2)", "not of the form"),
        (f"--wrapper {OWN}:Bonus(scale=open(0))", "must be a number"),
        (f"--wrapper {OWN}:Bonus(size=1)", "do not fit.*size"),
        (f"--wrapper {OWN}:Missing", "that can be imported"),
        ("--wrapper Bonus", "not one of TimeLimit"),
        ("--wrapper TimeLimit(max_episode_steps=501)", "own limit of 500"),
        ("--wrapper gymnasium.wrappers:NormalizeObservation", "Use --normalize"),
        ("--env FrozenLake-v0 --frame-stack 2", "can be stacked"),
        ("--algo sac --her --frame-stack 2", "does not fit --her"),
        ("--algo sac --shared-layers 8", "share nothing"),
        ("--algo dqn --no-dueling --critic-layers 8", "without --dueling"),
        ("--algo dqn --hidden-size 8 --layers 8", "only one"),
        ("--algo dqn --layers 0 --layer-norm", "does nothing"),
        ("--layers 8 0", "or a single 0"),
        ("--layers 0 --activation relu", "does nothing"),
        ("--extractor resnet", "not one of"),
        (f"--extractor {OWN}:features", "do not fit.*width"),
    ],
)
def test_a_mistake_is_named(command, reason):
    with pytest.raises(UserError, match=reason):
        asked(command).architecture(made(command).observation_space)


def test_a_game_takes_only_its_own_modes_and_difficulties():
    with pytest.raises(UserError, match="mode and difficulty"):
        asked("--env-arg frameskip=2", Atari())
    with pytest.raises(UserError, match="no mode 77. Choose from 0, 4"):
        made("--env BreakoutNoFrameskip-v4 --env-arg mode=77", Atari())


@pytest.mark.parametrize(
    "flag", ["--wrapper TimeFeatureWrapper", "--env-arg g=1", "--frame-stack 2", "--activation elu"]
)
def test_a_run_goes_on_only_with_the_same_parts(flag, tmp_path):
    for before, now in [("", flag), (flag, "")]:
        with pytest.raises(UserError, match=f"{flag.split()[0]} was"):
            settings.check_continues(asked(before).flat(), asked(now), tmp_path)


def test_a_swept_argument_joins_the_fixed_ones():
    (task,) = LauncherSweep(Gym(), ["--env-arg", "b=1"]).tasks([{"env-arg": "a=2", "layers": "8 4"}])
    assert (task.settings["env_arg"], task.settings["actor_layers"]) == (["a=2", "b=1"], [8, 4])
