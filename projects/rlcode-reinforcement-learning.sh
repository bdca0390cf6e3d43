# shellcheck shell=bash
project rlcode/reinforcement-learning 2fe6984:2-cartpole/4-actor-critic

resumes 900 cartpole_a2c.py
