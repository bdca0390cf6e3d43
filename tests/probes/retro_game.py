"""gym-retro on the free game that it ships."""

import hashlib
import os
import tempfile

import gym
import numpy as np
import retro
from retro.examples.discretizer import Discretizer

GAME = "Airstriker-Genesis"


def play(env, steps):
    env.action_space.seed(0)
    digest, total = hashlib.md5(env.reset().tobytes()), 0
    for step in range(steps):
        observation, reward, done, info = env.step(env.action_space.sample())
        digest.update(observation.tobytes())
        total += np.sum(reward)
        if done:
            env.reset()
    kind = type(env.action_space).__name__
    print(kind, observation.shape, digest.hexdigest(), total, reward, done, sorted(info.items()))


class Timed(retro.RetroEnv):
    def compute_step(self):
        reward, done, info = super().compute_step()
        return reward - 1, done, info


print(GAME in retro.data.list_games(), retro.data.list_states(GAME), retro.data.list_scenarios(GAME))
options = [{"use_restricted_actions": kind} for kind in retro.Actions]
for each in options + [{"obs_type": retro.Observations.RAM}, {"state": retro.State.NONE}, {"players": 2}]:
    with retro.make(GAME, **each) as env:
        play(env, 60)

env = Discretizer(Timed(GAME, "Level1"), [["B"], ["LEFT"], ["RIGHT", "B"]])
print(isinstance(env.unwrapped, gym.Env), env.seed(3), env.gamename, env.statename, env.render("rgb_array").shape)
play(env, 1200)
env.close()

with tempfile.TemporaryDirectory() as folder:
    with retro.make(game=GAME, record=folder) as env:
        play(env, 50)
        env.stop_record()
    (name,) = os.listdir(folder)
    movie = retro.Movie(os.path.join(folder, name))
    movie.step()
    with retro.make(movie.get_game(), None, use_restricted_actions=retro.Actions.ALL) as env:
        env.initial_state = movie.get_state()
        env.reset()
        while movie.step():
            observation = env.step([movie.get_key(button, 0) for button in range(env.num_buttons)])[0]
    print(name, hashlib.md5(observation.tobytes()).hexdigest())
