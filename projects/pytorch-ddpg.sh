# shellcheck shell=bash
project ghliu/pytorch-ddpg e9db328
needs ipdb

trains '#3:' main.py --debug
