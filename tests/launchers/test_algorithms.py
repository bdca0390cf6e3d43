"""What every `--algo` promises: one model on any ranks, an exact resume, and a run that the other tools take."""

import json
import re
import shutil
import time

import numpy as np
import psutil
import pytest
import stable_baselines

from baselines_compat.networks.weights import weights_of
from baselines_compat.parallel import memory
from baselines_compat.parallel.world import World
from baselines_compat.support import archive
from baselines_compat.support.errors import UserError
from launchers.job import flags, limits, settings
from launchers.presets.atari import Atari
from tests.experience.test_replay import ACTIONS, STACKS
from tests.helpers import ROOT, finish, logs, rows, run, start, wait_until

JOB = "--num-envs 4 --num-timesteps 320 --workers 0 --report-every 50"
REPLAY = "--buffer-size 150 --batch-size 16 --learning-starts 40 --train-freq 3"
WALK = "--env tests.launchers.own_env:Walk-v0"
EXPERT = f"--expert-path {ROOT}/tests/legacy/experts/cartpole.npz"
# The old class that loads the model, and the command.
CASES = {
    "a2c": ("A2C", f"run_gym --algo a2c {WALK}"),
    "trpo": ("TRPO", "run_gym --algo trpo --n-steps 20 --nminibatches 2 --vf-iters 1"),
    "acer": ("ACER", "run_gym --algo acer --env CartPole-v1 --n-steps 8 --buffer-size 150 --replay-start 40"),
    "acktr": ("ACKTR", "run_gym --algo acktr --env CartPole-v1 --n-steps 5"),
    "gail": ("GAIL", f"run_gym --algo gail --env CartPole-v1 {EXPERT} --n-steps 20 --nminibatches 2 --g-step 2"),
    "dqn": ("DQN", f"run_gym --algo dqn {REPLAY} --prioritized-replay --param-noise --target-network-update-freq 70"),
    "dqn-atari": ("DQN", f"run_atari --algo dqn {REPLAY} --train-freq 20 --size 36 --max-steps 30 --env ALE/Pong-v5"),
    "sac-her": ("HER", f"run_robotics --algo sac --her {WALK} {REPLAY} --hidden-size 16 --target-update-interval 3"),
    "td3": ("TD3", f"run_gym --algo td3 {WALK} {REPLAY} --ou-noise --random-exploration 0.2"),
    "ddpg": ("DDPG", f"run_gym --algo ddpg {WALK} {REPLAY} --popart --param-noise-std 0.1 --normalize"),
}


def several(commands, ranks=None, **options):
    """The output and the status of each command, which is a launcher's name and flags, and then any stop."""
    split = [(text.split()[0], text.split()[1:], stop) for text, *stop in commands]
    parts = re.split(
        r"\[status (\d+)]\n", run("-m", "tests.launchers.several", json.dumps(split), ranks=ranks, **options)
    )
    return list(zip(parts[::2], map(int, parts[1::2]), strict=False))


def in_turn(*commands):
    """`several`, for commands that are given as a launcher and its flags."""
    return several([(" ".join(map(str, command)),) for command in commands])


def weights(folder):
    return archive.read(folder / "model.zip", "model", 1)["weights"]


def assert_same_run(folder, other):
    assert logs(folder) == logs(other)
    assert (folder / "model.zip").read_bytes() == (other / "model.zip").read_bytes()


def assert_same_but_for_rounding(folder, other):
    for name, array in weights(folder).items():
        np.testing.assert_allclose(array, weights(other)[name], rtol=1e-3, atol=2e-3, err_msg=f"{folder} {name}")
    for own, others in zip(*(rows(path / "3.monitor.csv") for path in (folder, other)), strict=True):
        assert own["l"] == others["l"] and float(own["r"]) == pytest.approx(float(others["r"]), abs=0.02)
    for own, others in zip(*(rows(path / "progress.csv") for path in (folder, other)), strict=True):
        numbers = [[float(row[name] or "nan") for name in own] for row in (own, others)]
        np.testing.assert_allclose(*numbers, rtol=0.02, atol=2e-3, err_msg=str(folder))


def test_every_algorithm_resumes_on_any_ranks_and_is_evaluated_plotted_and_loaded(tmp_path):
    def each(folder, *stop):
        return [
            (f"{command} {JOB} --log-dir {folder}/{name} --tensorboard", *stop) for name, (_, command) in CASES.items()
        ]

    evaluations = [(f"evaluate alone/{name} --episodes 1 --horizon 5",) for name in CASES]
    first = several([*each("alone"), *each("moved", "SIGUSR1", 130), *evaluations, ("plot alone",)], cwd=tmp_path)
    stops = [*each("stopped", "SIGUSR1", 20), *each("stopped", "SIGTERM", 210), *each("stopped")]
    second = several([*each("together"), *stops, *each("moved")], ranks=2, cwd=tmp_path)

    assert {status for _, status in first} == {0} and (tmp_path / "curve.png").exists()
    assert [status for _, status in second] == [status for status in (0, 0, 143, 0, 0) for _ in CASES]
    output = "".join(text for text, _ in first + second)
    assert output.count("Resuming") == 3 * len(CASES) and output.count("mean return") == len(CASES)
    assert "could not be restored" not in output
    for name, (old_class, _) in CASES.items():
        alone = tmp_path / "alone" / name
        assert_same_run(tmp_path / "stopped" / name, tmp_path / "together" / name)
        assert_same_but_for_rounding(tmp_path / "together" / name, alone)
        assert_same_but_for_rounding(tmp_path / "moved" / name, alone)
        assert int(rows(alone / "progress.csv")[-1]["n_updates"]) > 3 and list(alone.glob("tensorboard/events*"))

        model = getattr(stable_baselines, old_class).load(alone / "model.zip")
        np.testing.assert_equal(weights_of(model.network), weights(alone))
        assert model.action_space.contains(
            model.predict(model.observation_space.sample())[0].astype(model.action_space.dtype)
        )


def test_a_run_is_the_same_with_and_without_workers(tmp_path):
    commands = {
        "ppo": "run_mujoco --n-steps 16 --nminibatches 2 --noptepochs 2",
        "td3": f"run_gym --algo td3 --env Pendulum-v0 {REPLAY}",
        "sac-her": CASES["sac-her"][1],
    }
    jobs = [
        (f"{command} {JOB} --workers {workers} --log-dir {name}/{workers}",)
        for name, command in commands.items()
        for workers in (0, 2)
    ]
    assert {status for _, status in several(jobs, cwd=tmp_path)} == {0}
    for name in commands:
        assert_same_run(tmp_path / name / "0", tmp_path / name / "2")


@pytest.mark.parametrize("algo", ["dqn", "sac", "td3", "ddpg", "a2c", "trpo"])
def test_an_old_class_goes_on_training_a_launchers_model(stored_models, algo):
    old_class = getattr(stable_baselines, algo.upper())
    model = old_class.load(stored_models / algo / "model.zip", "CartPole-v1" if algo == "dqn" else "Pendulum-v0")
    before = np.concatenate([array.ravel() for array in model.get_parameters().values()])
    after = np.concatenate([array.ravel() for array in model.learn(50).get_parameters().values()])
    assert model.gamma == 0.5 and np.abs(after - before).max() > 1e-5


@pytest.fixture(scope="module")
def stored_models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    flags = dict.fromkeys(("dqn", "sac", "td3", "ddpg"), REPLAY) | dict.fromkeys(("a2c", "trpo"), "--n-steps 16")
    common = "--num-envs 1 --workers 0 --num-timesteps 1 --gamma 0.5"
    envs = {algo: "CartPole-v1" if algo == "dqn" else "Pendulum-v0" for algo in flags}
    several(
        [(f"run_gym --algo {a} --env {envs[a]} {own} {common} --log-dir {a}",) for a, own in flags.items()], cwd=folder
    )
    return folder


def test_a_kill_while_saving_and_a_damaged_chunk_cost_only_time(tmp_path):
    launcher, *flags = f"{CASES['dqn'][1]} {JOB} --num-timesteps 640 --train-freq 12 --checkpoint-every 0".split()
    command = ("-m", f"launchers.{launcher}", *flags, "--log-dir")
    calm, killed = tmp_path / "calm", tmp_path / "killed"
    job = start(*command, killed, ranks=2)
    wait_until(lambda: (killed / "progress.csv").exists() and len(rows(killed / "progress.csv")) > 3)
    ranks = psutil.Process(job.pid).children()
    while all((path / "manifest.zip").exists() for path in (killed / "checkpoints").glob("0*")):
        assert job.poll() is None
        time.sleep(0.001)
    for rank in ranks:
        rank.kill()
    finish(job, None)

    text = " ".join([launcher, *flags, "--log-dir"])
    several([(f"{text} {calm}",), (f"{text} {killed}",)], ranks=2)
    assert_same_run(killed, calm)
    chunks = sorted((killed / "checkpoints/replay").iterdir(), key=lambda path: int(path.stem.split("-")[2]))
    assert len(chunks) == 2 * 4
    chunks[-1].unlink()
    ((output, _),) = several([(f"{text} {killed}",)], ranks=2)
    assert f"{chunks[-1].name} is missing. Falling back" in output
    assert_same_run(killed, calm)


def test_what_does_not_fit_is_refused_by_name_before_a_folder_is_made(tmp_path):
    refusals = {
        "run_atari --algo dqn --cliprange 0.2": "--cliprange is a flag of --algo ppo, and not of dqn",
        "run_gym --buffer-size=9": "--buffer-size is a flag of --algo acer, dqn, sac, td3, ddpg, and not of ppo",
        "run_gym --algo sac --no-double-q": "--no-double-q is a flag of --algo dqn,",
        "run_robotics --her": "--her is a flag of --algo dqn",
        "run_gym --algo sarsa": "invalid choice: 'sarsa'",
        "run_mujoco --algo acer": "so it needs Discrete actions, not Box",
        "run_gym --algo acer --buffer-size 10": "--buffer-size 10 can never hold --replay-start 8000",
        "run_gym --algo acer --buffer-size 99 --replay-start 0": "cannot hold a batch of --n-steps 20 for each of 8",
        "run_atari --algo acer": "--buffer-size 400000 needs 2.87 GB of memory",
        "run_atari --algo sac": "--algo sac does not fit BreakoutNoFrameskip-v4. SAC needs a Box",
        "run_gym --algo dqn --env Pendulum-v0": "Use --algo ppo or a2c or acktr or trpo or sac or td3 or ddpg.",
        "run_gym --algo dqn --her": "HER needs a goal env",
        "run_atari --algo dqn --her": "--her needs a goal env",
        "run_gym --algo dqn --n-sampled-goal 2": "--n-sampled-goal does nothing without --her",
        "run_mujoco --algo sac --ent-coef 0.2 --target-entropy -1": "--target-entropy does nothing unless",
        "run_gym --algo dqn --batch-size 20": "--batch-size 20 cannot be split over 8 envs. Use 16 or 24.",
        "run_gym --algo dqn --buffer-size 10": "--buffer-size 10 cannot hold a batch",
        "run_gym --algo td3 --tau 2": "--tau: 2 is not between",
        "run_atari --algo dqn --workers 2": "--buffer-size 1000000 needs 7.15 GB of memory",
    }
    results = several([(command,) for command in refusals], cwd=tmp_path, env={"SLURM_MEM_PER_NODE": "2000"})
    for (output, status), cause in zip(results, refusals.values(), strict=True):
        assert status == 2 and cause in output
    assert not list(tmp_path.iterdir())
    assert 100_000 < int(re.search(r"--buffer-size (\d+) would fit", output)[1]) < 2000 * 2**20 / 7150


def test_a_buffer_that_the_disk_cannot_hold_is_refused_with_one_that_it_can(tmp_path, monkeypatch):
    def check(*more):
        chosen = settings.from_arguments(Atari(), flags.parse(Atari(), ["--algo", "dqn", *more], World()))
        limits.check_disk(chosen, limits.needs_of(chosen, STACKS, ACTIONS), tmp_path / "new" / "run")

    usage = shutil.disk_usage(tmp_path)._replace(free=10**8)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    with pytest.raises(UserError, match="of disk") as refusal:
        check()
    check("--buffer-size", re.search(r"(\d+) would fit", str(refusal.value))[1])
    check("--num-timesteps", "1000")


@pytest.mark.parametrize(
    ("line", "file"),
    [("0::/slurm/job/step", "slurm/job/memory.max"), ("4:memory:/slurm/job", "memory/slurm/memory.limit_in_bytes")],
)
def test_the_jobs_cgroup_limits_its_memory(tmp_path, line, file):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text("12345\n")
    (tmp_path / "memory.max").write_text("max\n")
    (tmp_path / "cgroup").write_text(f"7:cpu,cpuacct:/other\n{line}\n")
    assert memory.limit(tmp_path / "cgroup", tmp_path) == 12345


def test_help_defaults_and_what_a_stored_run_refuses(tmp_path):
    dqn = "run_gym --algo dqn --num-timesteps 9 --workers 0 --log-dir run"
    commands = ["run_atari --algo DQN --help", f"{dqn} --num-envs 3", f"{dqn} --num-envs 2", "run_gym --log-dir run"]
    helped, rounded, fewer, other = (output for output, _ in several([(text,) for text in commands], cwd=tmp_path))
    assert "gradient step (default: 50000)" in " ".join(helped.split()) and "--cliprange" not in helped
    assert "Using --batch-size 66, not 64" in rounded
    assert "--num-envs was 3, and is now 2" in fewer and "--algo was dqn, and is now ppo." in other


def test_the_manuals_new_algorithm_takes_one_file_and_one_line(tmp_path):
    section = (ROOT / "docs/architecture.md").read_text().partition("## Adding an algorithm")[2]
    source, line = re.findall(r"```python\n(.*?)```", section, re.DOTALL)[:2]
    for package in ("baselines_compat", "launchers"):
        shutil.copytree(ROOT / package, tmp_path / package)
    (tmp_path / "baselines_compat/algorithms/reinforce.py").write_text(source)
    table = tmp_path / "baselines_compat/algorithms/table.py"
    table.write_text(table.read_text().replace("ALGORITHMS = {\n", "ALGORITHMS = {\n" + line))

    train = "run_gym --algo reinforce --learning-rate 3e-3 --n-steps 64 --workers 0 --num-timesteps 10000 --log-dir"
    commands = [(f"{train} whole",), (f"{train} parts", "SIGTERM", 5000), (f"{train} parts",), ("evaluate parts",)]
    results = several(commands, ranks=2, cwd=tmp_path, env={"PYTHONPATH": f"{tmp_path}:{ROOT}"})
    assert [status for _, status in results] == [0, 143, 0, 0]
    assert_same_run(tmp_path / "parts", tmp_path / "whole")
    assert float(re.search(r"mean return ([\d.]+)", results[-1][0])[1]) > 50  # Random play gets 22.
