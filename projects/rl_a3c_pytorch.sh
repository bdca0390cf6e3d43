# shellcheck shell=bash
project dgriff777/rl_a3c_pytorch eb5c9b9 '*.py' config.json logs
needs setproctitle

trains 'exp_avg' main.py --env Pong-v0 --workers 2
