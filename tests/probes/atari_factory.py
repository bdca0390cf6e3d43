"""make_atari_env: frames, rewards, episode ends and monitor rows for a seed.

Usage: atari_factory.py [SEED GAME...]
"""

import os
import sys
import tempfile
import zlib

import numpy as np
from stable_baselines import logger
from stable_baselines.common.cmd_util import make_atari_env
from stable_baselines.common.vec_env import VecFrameStack


def play(label, game, seed, steps, stack=0, **kwargs):
    log_dir = tempfile.mkdtemp()
    logger.configure(log_dir, format_strs=[])
    env = make_atari_env(game + "NoFrameskip-v4", 2, seed, **kwargs)
    if stack:
        env = VecFrameStack(env, stack)
    rng = np.random.RandomState(seed)
    obs = env.reset()
    frames, last_frames, reward, ends, keys = zlib.crc32(obs.tobytes()), 0, 0.0, 0, set()
    for _ in range(steps):
        obs, rewards, dones, infos = env.step(rng.randint(env.action_space.n, size=2))
        frames = zlib.crc32(obs.tobytes(), frames)
        reward += float(rewards.sum())
        ends += int(dones.sum())
        for info in infos:
            keys.update(info)
            if "terminal_observation" in info:
                last_frames = zlib.crc32(np.array(info["terminal_observation"]).tobytes(), last_frames)
    env.close()
    print(game, label, obs.shape, obs.dtype, dones.dtype, "actions", env.action_space.n)
    print("  frames", frames, "last frames", last_frames, "reward", reward, "ends", ends, sorted(keys))
    for name in sorted(os.listdir(log_dir)):
        with open(os.path.join(log_dir, name)) as file:
            rows = [line.strip().rsplit(",", 1)[0] for line in file][1:]
        print("  " + name, " ".join(rows))


def main(seed, games):
    for game in games:
        play("default", game, seed, 1200)
    game = games[0]
    play("stacked", game, seed + 1, 400, stack=4)
    play("start_index", game, seed, 400, start_index=5)
    play("subprocess", game, seed, 400, use_subprocess=True, start_method="fork")
    play("whole games", game, seed, 400, wrapper_kwargs={"episode_life": False, "clip_rewards": False})
    play("scaled stack", game, seed, 200, wrapper_kwargs={"frame_stack": True, "scale": True})


if __name__ == "__main__":
    if sys.argv[1:]:
        main(int(sys.argv[1]), sys.argv[2:])
    else:
        main(0, ["Breakout", "Pong", "Qbert", "SpaceInvaders", "MsPacman", "Enduro"])
