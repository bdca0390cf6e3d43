# shellcheck shell=bash
project uidilr/gail_ppo_tf 0bdee5a

check run_ppo.py --iteration 20
