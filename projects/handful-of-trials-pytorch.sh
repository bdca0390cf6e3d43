# shellcheck shell=bash
project quanvuong/handful-of-trials-pytorch 672d32f
[[ -z ${INSTALL:-} ]] || python -m launchers.install -r requirements.txt

trains 'Training loss' mbexp.py -env cartpole
