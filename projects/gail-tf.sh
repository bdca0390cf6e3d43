# shellcheck shell=bash
project andrewliao11/gail-tf ad92f41 gailtf
needs ipdb

PYTHONPATH=. trains 'Iteration 1' gailtf/baselines/ppo1/run_mujoco.py --env_id Hopper-v1
