# shellcheck shell=bash
project keras-rl/keras-rl ea7218b
export PYTHONPATH=$PWD

trains 'episode: 20,' examples/dqn_cartpole.py
trains 'episode: 20,' examples/duel_dqn_cartpole.py
trains '1[1-9][0-9]{2}/10000' examples/ddpg_pendulum.py
resumes 450 examples/dqn_cartpole.py
