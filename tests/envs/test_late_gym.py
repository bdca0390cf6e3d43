"""What a probe cannot compare with gym 0.21."""

import gym
import numpy as np
import pytest

from baselines_compat.envs.replay import Replayable
from baselines_compat.support.errors import UserError


class Cut(gym.Env):
    """Its episodes have two steps, whose reward float32 cannot hold."""

    observation_space = action_space = gym.spaces.MultiDiscrete([2, 5])
    metadata = {"render.modes": ["rgb_array"]}

    def reset(self):
        self.steps = 0
        return np.array([1, 4])

    def step(self, action):
        self.steps += 1
        return action, 0.1, self.steps == 2, {}

    def render(self, mode):
        return np.zeros((16, 16, 3), np.uint8)


def test_a_vector_env_keeps_rewards_whole_and_films_its_first_envs_episodes(tmp_path):
    env = gym.wrappers.RecordVideo(gym.vector.SyncVectorEnv([Cut, Cut]), tmp_path, lambda episode: episode == 1)
    env.reset()
    rewards = [env.step(np.ones((2, 2), int))[1].tolist() for _ in range(4)]
    env.close()
    assert rewards == [[0.1, 0.1]] * 4
    assert [path.name for path in tmp_path.glob("*.mp4")] == ["rl-video-episode-1.mp4"]


def test_a_batch_of_continuous_actions_has_bounds():
    space = gym.vector.make("Pendulum-v1", 3, asynchronous=False).action_space
    assert (space.low.tolist(), space.high.tolist(), len(space.sample())) == ([[-2]] * 3, [[2]] * 3, 3)


def test_an_episode_of_pendulum_v1_that_was_saved_in_float64_is_restored():
    env, resumed = (Replayable(gym.make("Pendulum-v1"), 0) for _ in range(2))
    env.reset()
    env.step(np.ones(1, np.float32))
    angle, speed = env.unwrapped.state
    resumed.load_state_dict(env.state_dict() | {"observation": np.array([np.cos(angle), np.sin(angle), speed])})
    assert np.array_equal(resumed.unwrapped.state, [angle, speed])


def test_the_flat_space_holds_what_is_flattened():
    space = Cut.observation_space
    assert gym.spaces.flatten(space, Cut().reset()) in gym.spaces.flatten_space(space)


def test_what_a_vector_env_cannot_honour_is_refused():
    with pytest.raises(UserError, match="worker"):
        gym.vector.AsyncVectorEnv([Cut], worker=print)
    with pytest.raises(UserError, match="2 seeds, not 1"):
        gym.vector.SyncVectorEnv([Cut, Cut]).seed([0])
