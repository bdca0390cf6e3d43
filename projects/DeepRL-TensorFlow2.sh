# shellcheck shell=bash
project marload/DeepRL-TensorFlow2 876266d DQN
needs wandb

WANDB_MODE=disabled trains EP9 DQN/DQN_Discrete.py
