# shellcheck shell=bash
project uvipen/Super-mario-bros-PPO-pytorch ab4248d
[[ -z ${INSTALL:-} ]] || python -m launchers.install gym-super-mario-bros==7.3.2

trains 'Total loss' train.py --world 5 --stage 2 --lr 1e-4
