"""Games whose frames depend on the emulator's random stream, with their memory. Usage: atari_stream.py [SEED]"""
import sys
import zlib

import gym
import numpy as np

seed = int(sys.argv[1]) if sys.argv[1:] else 0
# AirRaid has 250 rows. With this many steps, ChopperCommand is played past its last life.
CASES = [("Seaquest-v4", 150), ("Seaquest-ram-v0", 150), ("BeamRiderDeterministic-v0", 100), ("Freeway-ram-v4", 50),
         ("Breakout-v0", 300), ("AirRaid-v4", 50), ("ChopperCommand-ram-v4", 3000)]

for env_id, steps in CASES:
    env = gym.make(env_id)
    env.seed(seed)
    choose, digest, ends = np.random.RandomState(seed), zlib.crc32(env.reset().tobytes()), []
    for step in range(steps):
        observation, reward, done, info = env.step(choose.randint(env.action_space.n))
        digest = zlib.crc32(observation.tobytes(), digest)
        if done or step == 20:
            ends.append(step)
            digest = zlib.crc32(env.reset().tobytes(), digest)
    print(env_id, observation.shape, digest, ends)
