# shellcheck shell=bash
project keon/deep-q-learning 7856f2f

resumes 1500 dqn.py
