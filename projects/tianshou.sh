# shellcheck shell=bash
project thu-ml/tianshou 3592f45
[[ -z ${INSTALL:-} ]] || python -m launchers.install .

trains loss= test/discrete/test_pg.py --seed 0 --render 0.03
