# shellcheck shell=bash
project chainer/chainerrl 7eed375 chainerrl examples
[[ -z ${INSTALL:-} ]] || python -m launchers.install cached-property chainer

PYTHONPATH=. check examples/gym/train_dqn_gym.py --gpu -1 --steps 1200
