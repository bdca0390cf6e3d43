# shellcheck shell=bash
project sweetice/Deep-reinforcement-learning-with-pytorch '7b9fac7:Char05 DDPG'
needs tensorboardX

resumes 900 DDPG.py --update_iteration 20
