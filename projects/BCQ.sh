# shellcheck shell=bash
project sfujim/BCQ 4876f7e

cd continuous_BCQ || exit
check main.py --train_behavioral --gaussian_std 0.1 --start_timesteps 100 --max_timesteps 300
