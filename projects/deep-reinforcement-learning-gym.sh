# shellcheck shell=bash
project lilianweng/deep-reinforcement-learning-gym 4fec487
[[ -z ${INSTALL:-} ]] || python -m launchers.install -e . -r requirements.txt

cd playground || exit
trains episodes:10/ learn.py configs/data/reinforce-cartpole-v1.json
