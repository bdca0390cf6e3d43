# shellcheck shell=bash
project hardmaru/estool 8745d20
[[ -z ${INSTALL:-} ]] || python -m launchers.install cma==2.2.0 pybullet

trains 'racecar., \(2,' train.py bullet_racecar -n 2 -t 1
