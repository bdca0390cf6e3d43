# shellcheck shell=bash
project LuEE-C/PPO-Keras 8c61f59
needs numba tensorboardX

trains observation_space Main.py
