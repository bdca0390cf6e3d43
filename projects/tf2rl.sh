# shellcheck shell=bash
project keiohta/tf2rl 4352393
[[ -z ${INSTALL:-} ]] || python -m launchers.install .

cd examples || exit
trains 'Total Epi: +52' run_ddpg.py
