# shellcheck shell=bash
project Khrylx/PyTorch-RL 7206923 core examples models utils

check examples/ppo_gym.py --env-name Hopper-v2 --max-iter-num 1
