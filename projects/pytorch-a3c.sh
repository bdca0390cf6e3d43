# shellcheck shell=bash
project ikostrikov/pytorch-a3c 48d95844755e2c3e2c7e48bbd1a7141f7212b63f

# It reports once a minute, and its first report may come before any training.
trains 'num steps [0-9]{4}' main.py --env-name PongDeterministic-v4 --num-processes 2
resumes 30 main.py --env-name PongDeterministic-v4 --num-processes 2
