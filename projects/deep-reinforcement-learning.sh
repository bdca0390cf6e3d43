# shellcheck shell=bash
project udacity/deep-reinforcement-learning 561eec3 dqn python
[[ -z ${INSTALL:-} ]] || python -m launchers.install ./python

cd dqn/solution || exit
trains 'Episode 5' Deep_Q_Network_Solution.ipynb
