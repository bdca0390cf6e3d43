# shellcheck shell=bash
project rail-berkeley/rlkit ac45a9db24b89d97369bef302487273bcc3e3d84 rlkit examples
needs gtimer gitpython torchvision

PYTHONPATH=. trains 'QF Loss' examples/ddpg.py
