# shellcheck shell=bash
project seungeunrho/minimalRL 7597b9a

resumes 1500 dqn.py
