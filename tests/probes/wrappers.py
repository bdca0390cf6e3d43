"""gym's wrappers and vector envs, and stable-baselines' vector wrappers."""
import os
import tempfile
import zlib

import gym
import numpy as np
from gym import spaces, wrappers
from stable_baselines.common import make_vec_env
from stable_baselines.common.bit_flipping_env import BitFlippingEnv
from stable_baselines.common.env_checker import check_env
from stable_baselines.common.identity_env import IdentityEnv, IdentityEnvBox, IdentityEnvMultiDiscrete
from stable_baselines.common.vec_env import DummyVecEnv, SubprocVecEnv, VecCheckNan, VecFrameStack, VecNormalize


def digest(values):
    return zlib.crc32(" ".join("{:.3f}".format(round(x, 3) + 0.0) for x in np.ravel(values).astype(float)).encode())


def play(name, env, steps=40):
    env.seed(3)
    env.action_space.seed(4)
    seen, rewards, ends = [digest(np.array(env.reset()))], [], 0
    for _ in range(steps):
        observation, reward, done, _ = env.step(env.action_space.sample())
        seen.append(digest(np.array(observation)))
        rewards.append(reward)
        if done:
            ends += 1
            env.reset()
    print(name, env.observation_space.shape, np.array(observation).shape, digest(seen), digest(rewards), ends)


def play_vector(name, env, steps=60):
    env.action_space.seed(5)
    seen = [digest(env.reset())]
    for _ in range(steps):
        observations, rewards, dones, _ = env.step(np.array([env.action_space.sample() for _ in range(env.num_envs)]))
        seen += [digest(observations), digest(rewards), digest(dones)]
    print(name, observations.shape, observations.dtype, rewards.dtype, digest(seen))


def main():
    pendulum, pong = lambda: gym.make("Pendulum-v0"), lambda: gym.make("PongNoFrameskip-v4")
    play("ClipAction", wrappers.ClipAction(pendulum()))
    play("RescaleAction", wrappers.RescaleAction(pendulum(), 0, 10))
    play("TransformReward", wrappers.TransformReward(pendulum(), lambda reward: reward / 2))
    play("TransformObservation", wrappers.TransformObservation(pendulum(), lambda x: x + 1))
    play("FlattenObservation", wrappers.FlattenObservation(gym.make("FrozenLake-v0")))
    play("FrameStack", wrappers.FrameStack(gym.make("CartPole-v0"), 3))
    play("TimeLimit", wrappers.TimeLimit(gym.make("MountainCar-v0").env, 7))
    play("GrayScaleObservation", wrappers.GrayScaleObservation(pong(), keep_dim=True), 3)
    play("ResizeObservation", wrappers.ResizeObservation(pong(), 32), 3)
    play("AtariPreprocessing", wrappers.AtariPreprocessing(pong()), 20)
    recorded = wrappers.RecordEpisodeStatistics(gym.make("CartPole-v0"))
    play("RecordEpisodeStatistics", recorded, 90)
    print(list(recorded.return_queue), list(recorded.length_queue))
    with tempfile.TemporaryDirectory() as folder:
        monitored = wrappers.Monitor(gym.make("CartPole-v0"), folder, video_callable=False, force=True)
        play("Monitor", monitored, 90)
        print(monitored.get_episode_rewards(), monitored.get_episode_lengths(), monitored.get_total_steps())
        monitored.close()
        print(sorted(name.split(".")[1] for name in os.listdir(folder)))

    batch = gym.vector.make("CartPole-v1", 3, asynchronous=False)
    batch.seed(1)
    first, second = digest(batch.reset()), digest(batch.step([0, 1, 0])[0])
    print(batch.observation_space.shape, batch.single_action_space, first, second)

    for backend in (DummyVecEnv, SubprocVecEnv):
        plain = lambda env_id: make_vec_env(env_id, 3, 1, vec_env_cls=backend)  # noqa: E731
        play_vector("VecFrameStack", VecFrameStack(plain("CartPole-v1"), 2))
        normalised = VecNormalize(plain("CartPole-v1"), clip_obs=2)
        play_vector("VecNormalize", normalised)
        print(digest(normalised.obs_rms.mean), digest(normalised.ret_rms.var), digest(normalised.get_original_obs()))
    checked = VecCheckNan(make_vec_env("Pendulum-v0"), raise_exception=True)
    checked.reset()
    try:
        checked.step([[np.nan]])
    except ValueError:
        print("VecCheckNan raised")

    for env in (IdentityEnv(4), IdentityEnvBox(), IdentityEnvMultiDiscrete(3), BitFlippingEnv(4)):
        check_env(env, warn=False)
        print(type(env).__name__, type(env.observation_space).__name__, env.action_space.shape)
    broken = IdentityEnv(4)
    broken.observation_space = spaces.Box(0, 1, (2,))
    try:
        check_env(broken)
    except AssertionError:
        print("check_env refused")


if __name__ == "__main__":
    main()
