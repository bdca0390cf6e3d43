# shellcheck shell=bash
project p-christ/Deep-Reinforcement-Learning-Algorithms-with-PyTorch 135d3e2
[[ -z ${INSTALL:-} ]] || python -m launchers.install -r requirements.txt

trains 'Episode 40' results/Cart_Pole.py
