# shellcheck shell=bash
project DLR-RM/rl-baselines3-zoo c40cea6 '*.py' hyperparams requirements.txt
[[ -z ${INSTALL:-} ]] || python -m launchers.install -r requirements.txt

trains n_updates train.py --algo ppo --env CartPole-v1
