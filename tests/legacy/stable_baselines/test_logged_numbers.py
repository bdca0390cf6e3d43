"""Each logged number is what its name says, on an env whose true numbers are known."""

from types import SimpleNamespace

import gym
import numpy as np
import pandas
import pytest
from baselines import deepq
from baselines.a2c import a2c
from stable_baselines import A2C, DDPG, DQN, PPO1, PPO2, SAC, TD3, TRPO, logger
from stable_baselines.bench import Monitor
from stable_baselines.common.callbacks import EvalCallback
from stable_baselines.common.vec_env import SubprocVecEnv, VecNormalize
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from baselines_compat.legacy.stable_baselines import training
from baselines_compat.training.console import Console
from tests.helpers import run
from tests.legacy.toys import Counting, env_for, quick, vector

# The rows at 20, 40, 60 and 80 steps, of two calls of 40. The clock gives each step a second.
ALL_CALLS, THIS_CALL = [2.5, 4.5, 6.5, 8.5], [2.5, 4.5, 10.5, 12.5]
TOTAL, STEPS, EPISODES, UPDATES = [20, 40, 60, 80], [20, 40, 20, 40], [4, 8, 4, 8], [1, 2, 1, 2]
MANY_ENVS = {"ep_reward_mean": ALL_CALLS, "ep_len_mean": 5, "total_timesteps": TOTAL, "fps": 1}
ONE_ENV = {"EpRewMean": THIS_CALL, "EpLenMean": 5, "EpThisIter": 4, "EpisodesSoFar": EPISODES}
ONE_ENV |= {"TimestepsSoFar": TOTAL, "TimeElapsed": STEPS}
REPLAY = {"episodes": EPISODES, "mean 100 episode reward": THIS_CALL, "success rate": 0.25}
TWINNED = REPLAY | {"ep_rewmean": ALL_CALLS, "eplenmean": 5, "total timesteps": TOTAL, "fps": 1, "time_elapsed": STEPS}
TRUE = {
    PPO2: MANY_ENVS | {"n_updates": UPDATES, "serial_timesteps": STEPS, "time_elapsed": STEPS},
    A2C: MANY_ENVS | {"nupdates": UPDATES},
    PPO1: ONE_ENV,
    TRPO: ONE_ENV,
    DQN: REPLAY | {"steps": TOTAL, "% time spent exploring": 2},
    SAC: TWINNED | {"n_updates": [2, 4, 2, 4]},
    TD3: TWINNED | {"n_updates": [4, 8, 4, 8]},
    DDPG: {"rollout/return": THIS_CALL, "rollout/return_history": THIS_CALL, "rollout/episodes": EPISODES}
    | {"total/steps": TOTAL, "total/episodes": EPISODES, "total/duration": STEPS, "total/steps_per_second": 1}
    | {"success rate": 0.25},
}


@pytest.fixture
def log(tmp_path):
    logger.configure(str(tmp_path), ["csv"])
    return tmp_path / "progress.csv"


def assert_logged(path, true):
    table = pandas.read_csv(path)
    wanted = {name: value if isinstance(value, list) else [value] * len(table) for name, value in true.items()}
    assert len(table) and {name: table[name].tolist() for name in true} == wanted


def charted(folder, tag):
    return [(event.step, event.value) for event in EventAccumulator(str(folder)).Reload().Scalars(tag)]


@pytest.mark.parametrize("algorithm", TRUE)
def test_two_calls_under_vec_normalize(algorithm, log, monkeypatch):
    monitor = Monitor(env_for(algorithm), None)
    monkeypatch.setattr(training, "time", SimpleNamespace(time=monitor.get_total_steps))
    model = quick(algorithm, VecNormalize(vector(monitor)), verbose=1)
    for _ in range(2):
        model.learn(40, log_interval=4 if algorithm in (DQN, SAC, TD3) else 1, reset_num_timesteps=False)
    assert_logged(log, TRUE[algorithm])


def test_several_envs(log, tmp_path):
    env = vector(*(Monitor(Counting(bonus=bonus), None) for bonus in (0, 100)))
    quick(PPO2, env, n_steps=8, verbose=1, tensorboard_log=tmp_path).learn(32)
    assert_logged(log, {"total_timesteps": [16, 32], "serial_timesteps": [8, 16], "ep_reward_mean": [51, 52]})
    assert charted(tmp_path / "PPO2_1", "episode_reward") == [
        (10 * n, n + bonus) for n in (1, 2, 3) for bonus in (0, 100)
    ]


def test_the_learning_rate_before_learning_starts(log):
    quick(SAC, learning_starts=99, learning_rate=lambda left: left, verbose=1).learn(20, log_interval=1)
    assert_logged(log, {"current_lr": [0.75, 0.5, 0.25, 0], "n_updates": 0})


def test_ddpg_logs_its_latest_evaluation(log):
    quick(DDPG, eval_env=env_for(DDPG), nb_eval_steps=10, verbose=1).learn(40, log_interval=1)
    assert_logged(log, {"eval/return": [1.5, 3.5], "eval/return_history": [1.5, 2.5], "eval/episodes": 2})


class Lives(gym.Wrapper):
    """Each step loses one."""

    is_over = True

    def reset(self):
        return self.env.reset() if self.is_over else np.zeros(3)

    def step(self, action):
        observation, reward, self.is_over, info = self.env.step(action)
        return observation, reward, True, info


def test_lost_lives_are_no_episodes_beside_a_monitor(log):
    env = Lives(Monitor(Counting(), None))
    quick(PPO1, env, timesteps_per_actorbatch=4, optim_batchsize=4, verbose=1).learn(12)
    assert_logged(log, {"EpisodesSoFar": [0, 1, 2]})
    assert pandas.read_csv(log).EpLenMean.tolist()[1:] == [5, 5]


def test_episodes_in_a_worker_need_no_monitor(log):
    with SubprocVecEnv([Counting], "fork") as env:
        quick(PPO1, env, verbose=1).learn(40)
    assert_logged(log, {"EpRewMean": [2.5, 4.5], "EpLenMean": 5})


def test_baselines_a2c(log):
    a2c.learn("mlp", vector(Monitor(Counting(), None)), nsteps=20, total_timesteps=40, log_interval=1)
    assert_logged(log, {"eprewmean": [2.5, 4.5], "eplenmean": 5, "nupdates": [1, 2], "total_timesteps": [20, 40]})


def test_baselines_deepq(log):
    deepq.learn(Counting(), "mlp", total_timesteps=40, print_freq=4)
    assert_logged(log, {"episodes": [4, 8], "steps": [20, 40], "mean 100 episode reward": [2.5, 4.5]})


def test_evaluations(tmp_path, capsys):
    quick(PPO2, vector(Counting(), Counting())).learn(40, EvalCallback(Counting(), None, 2, 10, str(tmp_path)))
    kept = {name: array.tolist() for name, array in np.load(tmp_path / "evaluations.npz").items()}
    assert kept == {"timesteps": [20, 40], "results": [[[1], [2]], [[3], [4]]], "ep_lengths": [[5, 5], [5, 5]]}
    assert "at 40 steps: return 3.50 +/- 0.50, length 5.0, the best so far" in capsys.readouterr().out


def test_a_model_continues_its_own_charts(tmp_path):
    first, _ = (quick(A2C, Counting(bonus=bonus), tensorboard_log=tmp_path).learn(20) for bonus in (0, 100))
    first.learn(20, reset_num_timesteps=False)
    assert charted(tmp_path / "A2C_1", "episode_reward") == [(5 * n, n) for n in range(1, 9)]
    assert len(charted(tmp_path / "A2C_2", "episode_reward")) == 4


def test_no_part_of_an_episode_is_charted_as_a_whole(tmp_path):
    model = quick(A2C, tensorboard_log=tmp_path).learn(20, lambda names, _: names["self"].num_timesteps < 7)
    model.learn(20, reset_num_timesteps=False)
    assert charted(tmp_path / "A2C_1", "episode_reward") == [(15, 3), (20, 4), (25, 5)]


def test_two_ranks(tmp_path):
    run("-m", "tests.legacy.stable_baselines.logging_ranks", ranks=2, cwd=tmp_path)
    both = [52.5, 54.5]
    assert_logged(tmp_path / "PPO1/log0/progress.csv", {"EpRewMean": 52.5, "EpThisIter": 8, "TimestepsSoFar": 40})
    assert_logged(tmp_path / "DDPG/log0/progress.csv", {"rollout/return": both, "total/steps": [20, 40]})
    assert_logged(tmp_path / "ppo2/log0/progress.csv", {"eprewmean": both, "misc/total_timesteps": [20, 40]})
    for algorithm in (PPO1, DDPG, PPO2):
        folder = tmp_path / algorithm.__name__
        endings = ["", "-rank001"] if algorithm is PPO2 else [""]
        names = [f"{name}{ending}" for name in ("best_model", "rl_model_40_steps") for ending in endings]
        assert {*names, "final"} <= {path.stem for path in folder.glob("*.zip") if algorithm.load(path)}
        firsts = [np.load(folder / f"evaluations{ending}.npz")["results"].min() for ending in endings]
        assert firsts == [1, 101][: len(endings)]
        boards = folder.glob(f"{algorithm.__name__}_*")
        assert sorted(charted(board, "episode_reward")[0][1] for board in boards) == firsts
    assert VecNormalize.load(tmp_path / "statistics.pkl", vector(Counting())).obs_rms.count == pytest.approx(40, 0.01)


def test_the_console_says_100_percent_only_at_the_end(capsys):
    Console(speaks=True).progress(999, 1000, {"return": 2.5}, speed=0.5)
    assert capsys.readouterr().out == "99% 999 steps, return 2.5, 0 steps/s, 00:02 left\n"
