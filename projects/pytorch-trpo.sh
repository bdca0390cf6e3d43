# shellcheck shell=bash
project ikostrikov/pytorch-trpo e200eb8
needs scipy

WEIGHTS='[*policy_net.parameters(), *value_net.parameters()]' resumes 12 main.py --env-name Pendulum-v0 --batch-size 1000
