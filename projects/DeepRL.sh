# shellcheck shell=bash
project ShangtongZhang/DeepRL 55dd7b5
[[ -z ${INSTALL:-} ]] || python -m launchers.install -r requirements.txt

trains 'steps 51000' examples.py
