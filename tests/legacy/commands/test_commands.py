"""The old libraries' own commands."""

import importlib.util
import sys
from pathlib import Path

import gym
import numpy as np
import pytest
from baselines import logger, run
from baselines.common import cmd_util
from stable_baselines import PPO2

from baselines_compat.legacy.baselines import env_statistics, variables
from baselines_compat.legacy.commands import command
from baselines_compat.legacy.commands.command import Command
from baselines_compat.legacy.names import tables
from baselines_compat.optimization.kfac import Kfac
from baselines_compat.optimization.optimizer import Optimizer
from baselines_compat.support.errors import UserError
from tests import helpers
from tests.helpers import ROOT, rows
from tests.legacy.stable_baselines.test_mathematics import spy

DUMPS = ROOT / "tests/legacy/dumps"
COMMANDS = [name for root in ("baselines", "stable_baselines") for name in tables.table(root) if ".run_" in name]
ROWS = [name for name in COMMANDS if "gail" not in name]
SHORT = "--env=Pendulum-v0 --nsteps=16 --num_hidden=4 --seed 0"


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENAI_LOGDIR", str(tmp_path / "log"))
    monkeypatch.setattr(variables, "_models", {})
    yield
    env_statistics._latest.clear()


def call_main(monkeypatch, name, *words):
    monkeypatch.setattr(sys, "argv", [name, *map(str, words)])
    importlib.import_module(name).main()


@pytest.mark.parametrize("name", ROWS)
def test_each_command_trains_with_its_own_settings(name, monkeypatch):
    module = importlib.import_module(name)
    row: Command = module.main.__self__
    few = {key: 4 for key in ("num_env", "num_cpu", "n_envs") if key in row.options}
    lengths = ("n_steps", "nsteps", "timesteps_per_batch", "timesteps_per_actorbatch")
    shorter = {
        key: 256 if "robotics" in name else 128 if "trpo" in name else 64 for key in lengths if key in row.settings
    }
    monkeypatch.setitem(
        vars(row), "options", {**row.options, **few, **{key: 8 for key in row.options & shorter.keys()}}
    )
    shorter |= {"learning_starts": 240} if "deepq" in name else {}
    monkeypatch.setitem(vars(row), "settings", {**row.settings, **shorter})
    steps = []
    spy(monkeypatch, Optimizer, "step", lambda *args: steps.append(args))
    spy(monkeypatch, Kfac, "natural_step", lambda *args: steps.append(args))
    call_main(monkeypatch, name, "--num-timesteps", 256)
    assert steps and list(Path("log").glob("*monitor.csv"))
    assert Path("log/humanoid_policy").exists() == ("humanoid" in name)


def test_train_takes_the_old_arguments_and_names_others():
    from stable_baselines.a2c.run_atari import train

    logger.configure()
    model, env = train("PongNoFrameskip-v4", 10, 0, "lstm", "linear", num_env=1)
    assert (model.policy.__name__, model.lr_schedule, env.num_envs) == ("CnnLstmPolicy", "linear", 1)
    with pytest.raises(TypeError, match="gamma"):
        train("PongNoFrameskip-v4", 10, 0, gamma=0.9)
    with pytest.raises(UserError, match="cnn, lstm, lnlstm, not 'mlp'"):
        train("PongNoFrameskip-v4", 10, 0, "mlp")


@pytest.mark.parametrize(
    ("alg", "flags"),
    [
        ("a2c", "--env CartPole-v1 --num_env 2 --network lstm --nlstm=4"),
        ("acer", "--env CartPole-v1"),
        ("acktr", "--env Reacher-v2 --nsteps=10"),
        ("ddpg", "--env Pendulum-v0 --nb_epoch_cycles=1 --nb_train_steps=2"),
        ("deepq", "--env CartPole-v1 --learning_starts 50 --print_freq=1"),
        ("deepq", "--env PongNoFrameskip-v4 --learning_starts 90"),
        ("her", "--env FetchReach-v1 --n_cycles=1 --n_batches=2 --n_test_rollouts=1 --hidden=8"),
        ("ppo2", "--env PongNoFrameskip-v4 --num_env 2 --nsteps=16"),
        ("trpo_mpi", "--env Reacher-v2 --timesteps_per_batch=64"),
        ("trpo_mpi", "--env CartPole-v1 --timesteps_per_batch=64"),
    ],
)
def test_run_trains_saves_loads_and_plays(alg, flags, monkeypatch):
    def weights(words):
        return run.main(f"--alg={alg} {flags} {words}".split())._model.get_parameters()

    untrained = weights("--num_timesteps=0 --seed 0")
    trained = weights("--num_timesteps=1e2 --seed 0 --save_path models/own")
    assert any((array != untrained[name]).any() for name, array in trained.items())
    np.testing.assert_equal(dict(weights("--num_timesteps=0 --load_path models/own")), dict(trained))

    def as_vector(env, original=command.envs.as_vector):
        env, frames = original(env), iter(range(3))
        env.render = lambda: next(frames)
        return env

    monkeypatch.setattr(command, "envs", type("envs", (), {"as_vector": as_vector}))
    with pytest.raises(StopIteration):
        weights("--num_timesteps=0 --load_path models/own --play")


def test_the_statistics_of_a_mujoco_env_go_with_the_model(capsys):
    def statistics(words):
        model = run.main(f"{SHORT} --env_type mujoco --nminibatches=1 {words}".split())
        return model._model.env.ob_rms, model._model.env.ret_rms

    saved = statistics("--num_timesteps 32 --save_path own")
    for rms, loaded in zip(saved, statistics("--num_timesteps 0 --load_path own"), strict=True):
        np.testing.assert_allclose([loaded.mean, loaded.var], [rms.mean, rms.var], rtol=0.2, atol=0.05)
        assert loaded.count >= rms.count >= 32
    assert PPO2.load("own").predict(np.zeros(3))[0].shape == (1,)

    _, returns = statistics(f"--num_timesteps 0 --value_network=None --load_path {DUMPS}/ppo2_normalized")
    assert (returns.mean, returns.var) == pytest.approx((-211.891038, 11759.713259))


def test_free_settings_are_literals_and_are_never_evaluated():
    given = "--lr=3e-4 --hiddens=[8,4] --dueling True --lrschedule=constant --load_path=a(1)/b --x=None"
    expected = {"lr": 3e-4, "hiddens": [8, 4], "dueling": True, "lrschedule": "constant", "load_path": "a(1)/b"}
    assert run.parse_cmdline_kwargs(given.split()) == expected | {"x": None}
    for text in ("open('made','w')", "lambda f: f", "3*2", "1/3", "false"):
        with pytest.raises(UserError, match="not a literal"):
            run.parse_cmdline_kwargs([f"--lr={text}"])
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("--alg ppo1", "--alg is one of"),
        ("--lr", "--lr has no value"),
        ("lr=1", "no flag"),
        ("--save_path .", "folder"),
    ],
)
def test_bad_input_gets_a_message_and_status_2(words, complaint):
    output = helpers.run("-m", "baselines.run", *words.split(), status=2)
    assert complaint in output and "Traceback" not in output


def test_a_setting_that_nothing_takes_is_refused():
    with pytest.raises((TypeError, UserError), match="learning_rate"):
        run.main(f"{SHORT} --learning_rate=0.1".split())


def test_run_records_videos():
    run.main(f"{SHORT} --num_timesteps 16 --save_video_interval 100 --save_video_length 3 --log_path own".split())
    assert list(Path("own/videos").glob("*.mp4"))


def test_ranks_train_one_model_and_the_first_logs_and_saves(mpi, tmp_path):
    words = f"{SHORT} --num_timesteps 208 --log_interval=1 --log_path log --save_path model".split()
    helpers.run("-m", "baselines.run", *words, ranks=2, mpi=mpi, cwd=tmp_path)
    names = {path.name for path in Path("log").iterdir()}
    assert names == {"0.0.monitor.csv", "1.0.monitor.csv", "log.txt", "progress.csv"}
    assert rows("log/0.0.monitor.csv") != rows("log/1.0.monitor.csv") and Path("model").exists()


def test_a_row_runs_under_mpirun(tmp_path):
    helpers.run("-m", "baselines.ppo1.run_mujoco", "--num-timesteps", 100, ranks=2, cwd=tmp_path)
    assert [row["TimestepsSoFar"] for row in rows("log/progress.csv")] == ["4000"]


def test_a_command_is_resumed_like_any_script(tmp_path):
    words = f"-m baselines.run {SHORT} --env_type mujoco --nminibatches=1 --num_timesteps 6400 --save_path".split()
    helpers.run(*words, "plain", cwd=tmp_path)
    command = ("-m", "baselines_compat", "--checkpoint-dir", "state", "--checkpoint-every", 0, *words, "resumed")
    process = helpers.start(*command, cwd=tmp_path)
    helpers.wait_until(lambda: process.poll() is not None or "nupdates" in process.stdout.readline())
    process.terminate()
    helpers.finish(process, 143)
    assert "Resuming" in helpers.run(*command, cwd=tmp_path)
    assert Path("resumed").read_bytes() == Path("plain").read_bytes()


def test_gail_clones_trains_and_writes_data_that_it_reads(tmp_path, monkeypatch, capsys):
    stream = np.random.default_rng(0)
    np.savez("expert", obs=stream.normal(size=(3, 50, 11)), acs=np.full((3, 50, 2), 0.5), ep_rets=np.zeros(3))
    flags = ["--env_id", "Reacher-v2", "--policy_hidden_size", 8]
    training = ["--expert_path", "expert.npz", "--num_timesteps", 1, "--g_step", 1, "--pretrained"]
    helpers.run("-m", "baselines.gail.run_mujoco", *flags, *training, "--BC_max_iter", 1500, ranks=2, cwd=tmp_path)
    assert [row["TimestepsSoFar"] for row in rows("log/progress.csv")] == ["2000"]
    (saved,) = Path("checkpoint").glob("*/*")
    evaluation = ["--task", "evaluate", "--load_model_path", saved, "--save_sample"]
    call_main(monkeypatch, "baselines.gail.run_mujoco", *flags, *evaluation)
    assert "Average length: 50.0" in capsys.readouterr().out

    from baselines.gail.dataset.mujoco_dset import Mujoco_Dset

    played = Mujoco_Dset(f"{saved.name}.Reacher-v2.npz", traj_limitation=4)
    assert played.obs.shape == (200, 11) and played.acs.mean() == pytest.approx(0.5, abs=0.2)


def test_what_early_scripts_counted_on():
    args = cmd_util.atari_arg_parser().parse_args([])
    assert (args.env, args.seed, args.num_timesteps) == ("BreakoutNoFrameskip-v4", 0, 10_000_000)
    assert gym.make("Hopper-v1").reset().shape == (11,) and gym.spec("Reacher-v1").max_episode_steps == 50
    logger.configure("early", log_suffix=None)
    assert Path("early/progress.csv").exists()


def test_a_missing_module_comes_with_advice():
    with pytest.raises(ModuleNotFoundError, match=r"Did you mean baselines\.ppo1\.run_atari\?"):
        importlib.import_module("baselines.ppo1.run_atary")
    with pytest.raises(ModuleNotFoundError, match="If it came with a fork"):
        import stable_baselines.rainbow  # noqa: F401
    assert importlib.util.find_spec("baselines.rainbow") is None
    assert "does not offer it" in helpers.run("-m", "stable_baselines.ddpg.main", status=1)
