# shellcheck shell=bash
project inarikami/keras-rl2 06f5153
[[ -z ${INSTALL:-} ]] || python -m launchers.install .

trains 'loss: [0-9]' examples/dqn_cartpole.py
