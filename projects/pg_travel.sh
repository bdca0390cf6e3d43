# shellcheck shell=bash
project reinforcement-learning-kr/pg_travel c61a11e mujoco
needs tensorboardX

cd mujoco || exit
trains 'episode score' main.py
