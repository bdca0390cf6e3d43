"""Records ten episodes of a CartPole model for GAIL: `record_expert.py MODEL FILE`."""

import sys

import gym
from stable_baselines import PPO2
from stable_baselines.gail import generate_expert_traj

model_path, file = sys.argv[1:]
env = gym.make("CartPole-v1")
env.seed(0)
generate_expert_traj(PPO2.load(model_path, seed=0), file, env, n_episodes=10)
