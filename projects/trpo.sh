# shellcheck shell=bash
project pat-coady/trpo 5332fb8
[[ -z ${INSTALL:-} ]] || python -m launchers.install -e .

cd trpo || exit
trains PolicyLoss train.py InvertedPendulumBulletEnv-v0
