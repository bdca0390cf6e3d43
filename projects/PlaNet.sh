# shellcheck shell=bash
project Kaixhin/PlaNet 28c8491
[[ -z ${INSTALL:-} ]] || python -m launchers.install -r environment.yml

trains ' 1/100 ' main.py
