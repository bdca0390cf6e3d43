# shellcheck shell=bash
project lmzintgraf/varibad b8a9147
[[ -z ${INSTALL:-} ]] || python -m launchers.install -r requirements.txt

trains 'Updates [0-9]' main.py --env-type gridworld_varibad
