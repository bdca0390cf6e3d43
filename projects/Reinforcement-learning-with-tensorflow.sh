# shellcheck shell=bash
project MorvanZhou/Reinforcement-learning-with-tensorflow 1fd1c08:contents/9_Deep_Deterministic_Policy_Gradient_DDPG

resumes 3000 DDPG.py
