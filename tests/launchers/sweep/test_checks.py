"""What a sweep would start, and what it refuses before it starts anything."""

import random
import shlex
from pathlib import Path

import pytest

from baselines_compat import envs
from baselines_compat.logs import description
from launchers.presets.gym import Gym
from launchers.sweep import grid, local
from launchers.sweep.checks.of_launcher import LauncherSweep
from launchers.sweep.placing import place
from launchers.sweep.request import Request
from launchers.sweep.run import Run, Task
from tests.launchers.sweep.commands import sweep


def placed(*overs, fixed=""):
    runs = place(LauncherSweep(Gym(), fixed.split()).tasks(grid.combinations(list(overs))), Path("paper"))
    for run in runs:
        run.save()
    return runs


def test_the_named_sets_are_games_that_can_be_played():
    sizes = {name: len(grid.combinations([f"env={name}"])) for name in ("atari-5", "Atari-100k", "atari-57")}
    assert list(sizes.values()) == [5, 26, 57]
    every = grid.combinations(["env=atari-5,atari-100k,atari-57"])
    assert len(every) == 57 and all(envs.spec(combination["env"]) for combination in every)
    assert grid.combinations(["env_id=ALE/{atari-5}-v5", "tag=atari-5"])[4] == {
        "env_id": "ALE/Qbert-v5",
        "tag": "atari-5",
    }


def test_a_dry_run_lists_the_commands_and_writes_nothing():
    overs = "--over normalize=true,No --over tensorboard=0 --over learning_rate=1e-3 --over algo=a2c"
    lines = sweep(f"run_gym {overs} --seed 3 --log-dir paper --dry-run --sbatch").splitlines()
    assert lines[0].split() == ["waiting", "paper/normalize=true_tensorboard=0_learning-rate=1e-3_algo=a2c"]
    start = "python -m launchers.run_gym --seed 3 --algo=a2c --learning-rate=1e-3".split()
    assert [shlex.split(line)[:-1] for line in lines[1:4:2]] == [[*start, "--normalize"], [*start, "--no-normalize"]]
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("run_atari --over env=PongNoFrameskip-v4,Pnog", "env=Pnog: There is no env"),
        ("run_atari --over env=atari-6", "no set of games called atari-6"),
        ("run_gym --over algo=ppo,sac", "algo=sac: --algo sac does not fit CartPole-v1"),
        ("run_gym --over algo=ppo,dqn --n-steps 5", "algo=dqn: --n-steps is a flag of"),
        ("run_gym --over seed=0,-1", "seed=-1: --seed -1 is not between"),
        ("run_gym --over seed=1,01", "seed=01: It is the same run as seed=1"),
        ("run_gym --over seed=0,,1", "lacks a name or a value"),
        ("run_gym --over seed=0 --over seed=1", "given twice"),
        ("run_gym --over seed=0 --see 1", "--see is given both"),
        ("run_gym --over normalize=true --no-normalize", "--no-normalize is given both"),
        ("run_gym --over normalize=maybe", "is a switch"),
        ("run_gym --over sead=0", "no flag --sead"),
        ("run_gym --over log-dir=a", "chooses each run's --log-dir"),
        ("run_gym --over seed=0 --nonsense", "unrecognized arguments: --nonsense"),
        ("run_gym --over seed=0 --cwd .", "are for scripts"),
        ("run_gym --over num-envs=8,6 --dry-run --sbatch -n4", "num-envs=6: 6 envs cannot be split over 4 ranks"),
        ("run_gym --over seed=0 --sbatch --array=0-3", "cannot have --array"),
        ("run_gym --over seed=0 --sbatch -a3 --sbatch -n1", "cannot have --array"),
        ("run_gym", "at least one --over"),
        ("run_jim --over seed=0", "neither a script nor a launcher"),
        ("run_gym " + " ".join(f"--over {name}=0,1,2,3,4,5,6" for name in "abcde"), "16,807 runs"),
        ("--status", "holds no sweep"),
    ],
)
def test_a_bad_sweep_is_refused_by_name_and_leaves_nothing(line, words):
    assert words in sweep(f"{line} --log-dir paper", status=2)
    assert not list(Path().iterdir())


def test_a_wider_sweep_finds_its_earlier_runs():
    first = placed("seed=0,1")
    wider = placed("algo=a2c,PPO", "seed=1,2")
    assert [run.folder.name for run in wider] == ["algo=a2c_seed=1", "algo=a2c_seed=2", "seed=1", "algo=PPO_seed=2"]
    for steps in (9_000_000, 2_000_000):
        (longer,) = placed("algo=ppo", "seed=0", fixed=f"--num-timesteps {steps}")
        assert longer.folder == first[0].folder and Run.open(longer.folder).task.settings["num_timesteps"] == steps
    description.write(longer.folder, description.Description(longer.task.settings, {}))
    assert "num_timesteps was 2000000" in sweep("run_gym --over seed=0 --log-dir paper", status=2)
    assert len({run.folder for run in placed("seed=1", "num-timesteps=1e6,2e6,3e6")}) == 3
    assert "gamma was 0.99, and is now 0.5" in sweep("run_gym --over seed=1 --gamma 0.5 --log-dir paper", status=2)
    assert len(placed("workers=0,1", "seed=5")) == 2


def test_a_folder_that_no_sweep_made_is_left_alone():
    Path("paper/seed=0").mkdir(parents=True)
    Path("paper/seed=0/notes.txt").touch()
    assert "no sweep made it" in sweep("run_gym --over seed=0 --log-dir paper", status=2)


def test_any_values_get_folders_of_their_own_inside_the_log_dir():
    stream = random.Random(0)
    values = {"".join(stream.choices(["/", "..", " ", "$", "%", "a", "é" * 60, "'"], k=3)) for _ in range(60)}
    tasks = [Task(None, {"tag": value}, {"--tag": value}, [], ".") for value in sorted(values)]
    runs = place(tasks, Path("paper"))
    for run in runs:
        run.save()
    assert {Run.open(folder).task.over["tag"] for folder in Path("paper").iterdir()} == values
    assert [run.folder for run in place(tasks[::-1], Path("paper"))] == [run.folder for run in runs[::-1]]


@pytest.mark.parametrize(
    ("flags", "num_envs", "ranks"),
    [("", 8, 8), ("", 6, 6), ("-c 4", 8, 2), ("-N2", 8, 8), ("--ntasks=3", 6, 3), ("-N 2 --ntasks-per-node 2", 8, 4)],
)
def test_the_ranks_are_those_asked_for_or_as_many_as_the_envs_allow(flags, num_envs, ranks):
    assert Request(flags).settle_ranks(placed(f"num-envs={num_envs}")) == ranks


def test_runs_share_the_cores_that_their_memory_allows(monkeypatch):
    monkeypatch.setattr(local.cores, "affinity", lambda: {2, 3, 4, 5})
    monkeypatch.setattr(local.cores, "core_share", lambda: 4)
    monkeypatch.setattr(local.memory, "limit", lambda: 100)
    assert local.core_sets(9, None, 0) == [{2}, {3}, {4}, {5}]
    assert local.core_sets(9, None, 40) == local.core_sets(2, None, 0) == [{2, 3}, {4, 5}]
    assert local.core_sets(9, 1, 0) == local.core_sets(9, None, 400) == [{2, 3, 4, 5}]


@pytest.mark.parametrize(
    ("flags", "fixed", "added"),
    [
        ("--gres gpu:1", "", "--ntasks-per-node=1 --cpus-per-task=8"),
        ("--gres=tmp:9,gpu:a100:2 -N2", "", "--ntasks-per-node=2 --cpus-per-task=4"),
        ("--gpus-per-node v100:3 -c 6", "", "--ntasks-per-node=2"),
        ("-G 4 --cpus-per-gpu 3", "", "--ntasks=4"),
        ("--gres gpu", "--device cpu", "--ntasks-per-node=8"),
        ("--gres gpu:1 --ntasks 4", "", ""),
    ],
)
def test_a_run_has_a_rank_for_each_gpu(flags, fixed, added):
    request = Request(flags)
    request.settle_ranks(placed("seed=0", fixed=fixed))
    assert request.flags == f"{flags} {added}".split()
