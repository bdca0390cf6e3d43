"""What gym had before 0.11, and what subclasses of its vector envs used. The numbers are those of gym 0.9.4."""

import functools

import gym
import numpy as np
import pytest
import torch
from gym.spaces import prng

from baselines_compat.envs import seeding
from baselines_compat.legacy.gym import early
from tests.checkpoints.test_our_classes import resume, seeded, step


class Counter(gym.Env):
    count = 0

    def _reset(self):
        return 0

    def _step(self, action):
        self.count += 1
        return self.count, 1, self.count == 5, {}

    def _render(self, mode, close):
        return mode, close


@pytest.fixture(autouse=True)
def _era(monkeypatch):
    monkeypatch.setattr(seeding.for_spaces, "is_seeded", False)
    early.restore()


def test_the_first_envs_and_wrappers():
    env = gym.wrappers.SkipWrapper(2)(Counter())
    env.reset()
    assert [env.step(0), env.step(0)] == [(3, 3, False, {"skip.stepcount": 3}), (5, 2, True, {"skip.stepcount": 5})]
    assert env.unwrapped.render() == ("human", False) and env.render(close=True) == ("human", True)


def test_early_subclasses_reach_what_they_replace():
    class Doubled(gym.envs.classic_control.CartPoleEnv):
        def _step(self, action):
            observation, reward, done, info = super()._step(action)
            return observation, 2 * reward, done, info

        def _reset(self):  # This one is a helper.
            return self.reset()[:2]

    class Negated(gym.ObservationWrapper):
        def _observation(self, observation):
            return -observation

        def _reset(self):
            return super()._reset().tolist()

    env = Negated(Doubled())
    assert env.reset() == [-value for value in env.state] and env.step(0)[1] == 2
    assert len(env.unwrapped._reset()) == 2


def test_spaces_draw_from_the_stream_that_a_script_seeds():
    prng.seed(3)
    assert [gym.spaces.Discrete(9).sample() for _ in range(4)] == [8, 3, 8, 8]
    assert gym.spaces.Box(-1, 1, (2,)).sample() == pytest.approx([0.02165521, 0.78589391])
    gym.spaces.seed(1)
    assert gym.spaces.MultiDiscrete([[0, 4], [0, 1]]).sample().tolist() == [2, 1]
    with pytest.raises(ValueError, match="starts at 0"):
        gym.spaces.MultiDiscrete([[-1, 1]])


def test_that_stream_resumes():
    def begin(script):
        prng.seed(0)
        script.space = gym.spaces.Discrete(99)

    assert resume(begin, lambda script: script.space.sample()) == ""


def test_an_env_records_between_start_and_close(tmp_path, capsys):
    gym.undo_logger_setup()
    env = gym.make("MountainCar-v0")
    env.monitor.start(tmp_path, video_callable=False)
    for _ in range(2):
        env.reset()
        while not env.step(torch.tensor(1))[2]:
            pass
        env.monitor.close()
    assert gym.monitoring.load_results(tmp_path)["episode_lengths"] == [200] and env._max_episode_steps == 200
    gym.upload(tmp_path, api_key="key")
    assert "sends nothing" in capsys.readouterr().err


def test_the_tasks_of_a_benchmark_and_earlier_ids():
    task = gym.benchmark_spec("Atari40M").tasks[3]
    assert (task.env_id, task.max_timesteps) == ("PongNoFrameskip-v4", 40_000_000)
    assert gym.spec("PongDeterministic-v3") is gym.spec("PongDeterministic-v4")
    spec = gym.envs.registration.EnvSpec("Own-v0", Counter)
    spec.timestep_limit = 3
    assert spec.make_limited()._max_episode_steps == 3


class UntilAllHaveEnded(gym.vector.SyncVectorEnv):
    def step_wait(self):
        for action, index in zip(self._actions, np.flatnonzero(~self._dones), strict=True):
            self.observations[index], self._rewards[index], self._dones[index], _ = self.envs[index].step(action)
        return self.observations.copy(), self._rewards.copy(), self._dones.copy(), {}


def cart_poles(cls):
    envs = cls([functools.partial(gym.make, "CartPole-v1")] * 3)
    envs.seed(0)
    return envs, envs.reset()


def test_a_subclass_steps_only_the_envs_that_go_on():
    envs, first = cart_poles(UntilAllHaveEnded)
    kept, lengths = first.copy(), np.zeros(3)
    while not envs._dones.all():
        lengths += ~envs._dones
        envs.step([1] * (~envs._dones).sum())
    assert lengths.min() > 5 and np.array_equal(first, kept) and len(envs.env_fns) == 3
    assert np.array_equal(envs.reset(), envs.observations) and not envs._dones.any()


@pytest.mark.parametrize("cls", [UntilAllHaveEnded, gym.vector.SyncVectorEnv, gym.vector.AsyncVectorEnv])
def test_the_attributes_of_vector_envs_resume(cls):
    def begin(script):
        script.envs, _ = cart_poles(cls)

    def turn(script):
        before = script.envs.observations.copy()
        return [before, script.envs.step([script.turns % 2] * 3)[0]]

    assert resume(begin, turn, 3, 3) == ""


def test_a_recording_resumes(tmp_path):
    def begin(script):
        script.env = seeded(gym.make("CartPole-v0"))
        script.env.monitor.start(tmp_path, video_callable=False, force=True, uid="a")
        script.env.reset()
        script.env._infix = "0.a"

    assert resume(begin, lambda script: step(script.env)) == ""
