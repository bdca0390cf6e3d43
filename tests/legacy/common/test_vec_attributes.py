"""What scripts read from, assign to and get away with in the old vector envs, monitors and logger."""

import collections
import json
import pickle

import numpy as np
import pytest
from baselines import bench as openai_bench
from baselines.common import vec_env as openai
from stable_baselines import A2C, logger, results_plotter
from stable_baselines.bench import Monitor, load_results
from stable_baselines.common import vec_env as stable

from baselines_compat.envs import spaces
from baselines_compat.vec import buffers
from tests.vec.toys import Echo


class TwoRewards(Echo):
    def step(self, action):
        observation, reward, done, info = super().step(action)
        return observation, [reward, -1], done, info


def boxed():
    return Echo(spaces.Box(-9, 9, (2,)))


def started(venv):
    venv.reset()
    return venv


def test_buffers_hold_the_last_step_and_are_made_only_when_read():
    env = started(stable.DummyVecEnv([Echo] * 2))
    fields = set(vars(env))
    env.step([4, 5])
    assert "observations" not in vars(buffers.of(env))
    assert env.keys == [None] and env.buf_obs[None].tolist() == [4, 5] and env.actions == [4, 5]
    env.step([6, 7])
    assert env.buf_obs[None].tolist() == [6, 7] and env.buf_infos == [{"steps": 2}] * 2
    assert env.buf_rews.dtype == np.float32 and env.buf_rews == pytest.approx(2 / 3) and not env.buf_dones.any()
    assert np.array_equal(env.reset(), env.buf_obs[None]) and set(vars(env)) == fields


def test_a_subclass_can_step_through_the_buffers():
    class NoReset(stable.DummyVecEnv):
        def step_wait(self):
            for i, env in enumerate(self.envs):
                observation, self.buf_rews[i], self.buf_dones[i], self.buf_infos[i] = env.step(self.actions[i])
                self._save_obs(i, observation)
            return self._obs_from_buf(), self.buf_rews.copy(), self.buf_dones.copy(), list(self.buf_infos)

    env = started(NoReset([lambda: Echo(spaces.Dict(a=spaces.Discrete(9)))] * 2))
    steps = [env.step([{"a": turn}, {"a": 8}]) for turn in range(3)]
    assert [step[0]["a"].tolist() for step in steps] == [[0, 8], [1, 8], [2, 8]]
    assert steps[-1][1].tolist() == [1, 1] and steps[-1][2].all() and steps[-1][3] == [{"steps": 3}] * 2


def test_workers_have_remotes_and_behave_as_processes():
    with stable.SubprocVecEnv([TwoRewards] * 2, "fork", workers=1) as env:
        assert started(env).step([1, 2])[1].tolist() == [[1 / 3, -1]] * 2
        env.remotes[1].send(("step", 7))
        env.remotes[0].send(("get_attr", "steps"))
        assert env.remotes[0].recv() == 1 and env.remotes[1].recv()[::3] == (7, {"steps": 2})
        with pytest.raises(ValueError, match="not 'own'"):
            env.remotes[0].send(("own", None))
        with pytest.raises(AttributeError, match="Use env_method"):
            _ = stable.VecCheckNan(env).work_remotes
        (worker,) = env.processes
        assert worker.is_alive()
        worker.terminate()
        worker.join()
        assert worker.exitcode < 0
    for old_type in (BrokenPipeError, AssertionError):
        with pytest.raises(old_type, match="closed"):
            env.reset()


def test_wrappers_reach_inwards_and_keep_their_advice(tmp_path):
    inner = stable.DummyVecEnv([boxed])
    env = openai.VecVideoRecorder(stable.VecNormalize(inner), directory=tmp_path, record_video_trigger=bool)
    assert env._get_target_envs(0) == env.getattr_recursive("envs") == inner.envs and env.directory == str(tmp_path)
    assert env.getattr_depth_check("gamma", False) is None
    assert env.getattr_depth_check("num_envs", False).endswith(".VecNormalize")
    with pytest.raises(AttributeError, match="start with name_prefix"):
        _ = env.file_prefix
    assert not env.closed
    env.close()
    assert env.closed
    with pytest.raises(AttributeError, match="wraps a VecEnv"):
        stable.VecNormalize(boxed())


def test_actions_in_the_forms_that_the_old_envs_took(capsys):
    two = started(stable.DummyVecEnv([Echo] * 2))
    for actions in ({0: 1, 1: 2}, iter([1, 2]), [1, 2, 3]):
        two.reset()
        assert two.step(actions)[0].tolist() == [1, 2]
    assert "only the first 2" in capsys.readouterr().err
    for old_type in (IndexError, AssertionError, TypeError):
        with pytest.raises(old_type, match="need 2 actions"):
            two.step([1])
    one = started(openai.DummyVecEnv([boxed]))
    assert one.step(np.array([1.0, 2.0]))[0].tolist() == [[1, 2]]
    with pytest.raises(ValueError, match="not 3"):
        one.step(np.zeros(3))


def test_an_info_keeps_its_class_at_the_end_of_an_episode():
    class Counting(Echo):
        def step(self, action):
            return action, 0, True, collections.Counter()

    assert started(stable.DummyVecEnv([Counting])).step([0])[3][0]["absent"] == 0


def test_baselines_normaliser_obeys_a_subclass_and_assignments():
    class Doubling(openai.VecNormalize):
        def _obfilt(self, obs):
            return 2 * obs

    action = np.ones((1, 2))
    doubling = started(Doubling(openai.DummyVecEnv([boxed]), ret=False))
    assert doubling.step(action)[0].tolist() == [[2, 2]] and doubling.ob_rms.count < 1 and doubling.ret_rms is None
    env = started(openai.VecNormalize(openai.DummyVecEnv([boxed])))
    stable.sync_envs_normalization(env, doubling)
    assert doubling.ret_rms is None
    env.clipob, env.ret_rms = 1e-3, None
    observations, rewards, _, _ = env.step(action)
    assert np.abs(observations).max() == 1e-3 and rewards == pytest.approx(1 / 3)


def test_normalised_bytes_are_cast_back_with_a_notice(capsys):
    class Bytes(Echo):
        def reset(self):
            return np.array([0, 5, 9], np.uint8)

        def step(self, action):
            return self.reset(), 0, False, {}

    single = Bytes(spaces.Discrete(2))
    single.observation_space = spaces.Box(0, 255, (3,), np.uint8)
    env = stable.VecNormalize(stable.DummyVecEnv([lambda: single]), training=False)
    env.obs_rms.mean[:], env.obs_rms.var[:] = 4, 6
    model = A2C("MlpPolicy", env).learn(5)
    assert model.runner.observations.tolist() == [[255, 0, 2]] and "norm_obs=False" in capsys.readouterr().err
    assert np.array_equal(model.action_probability(env.reset()), model.action_probability([[255, 0, 2]]))


def test_a_model_refuses_rewards_of_several_parts():
    with stable.SubprocVecEnv([TwoRewards] * 2, "fork", workers=1) as env, pytest.raises(ValueError):
        A2C("MlpPolicy", env).learn(10)


def test_plain_attributes_of_a_normaliser_are_loaded(tmp_path):
    env = stable.VecNormalize(stable.DummyVecEnv([boxed]))
    env.stage, env.code = [3], pickle.loads
    env.save(tmp_path / "env.pkl")
    loaded = stable.VecNormalize.load(tmp_path / "env.pkl", env.venv)
    assert loaded.stage == [3] and not hasattr(loaded, "code")


def test_monitors_offer_their_files(tmp_path):
    monitor = Monitor(Echo(), tmp_path / "own")
    monitor.logger.writerow({"r": 5, "l": 1, "t": 0})
    monitor.file_handler.close()
    assert Monitor(Echo(), None).logger is None
    closed = openai_bench.Monitor(Echo(), tmp_path / "closed")
    closed.close()
    closed.reset()
    for _ in range(3):
        closed.step(0)
    assert load_results(tmp_path).r.tolist() == [5, 2] and closed.tstart == closed.t_start
    with pytest.raises(AttributeError, match=r"step\(\) counts"):
        _ = closed.update
    writer = openai_bench.monitor.ResultsWriter(tmp_path / "text", "# text\n")
    assert (tmp_path / "text.monitor.csv").read_text().split() == ["#", "text", "r,l,t"] and not writer.f.closed


def test_the_logger_takes_arrays(tmp_path):
    log = logger.Logger(dir=tmp_path, output_formats=[logger.make_output_format("json", tmp_path)])
    for pair, late in ((np.ones(2), None), (np.zeros(2), np.array([4.0]))):
        log.logkv_mean("pair", pair)
        log.logkv_mean("late", late)
    log.dumpkvs()
    log.close()
    assert json.loads((tmp_path / "progress.json").read_text()) == {"pair": [0.5, 0.5], "late": 4}


def test_a_window_may_be_longer_than_the_results():
    x, y = results_plotter.window_func(np.arange(3), np.arange(3), 4, np.mean)
    assert x.shape == y.shape == (0,) and results_plotter.plt.__name__ == "matplotlib.pyplot"
