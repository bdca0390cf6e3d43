# shellcheck shell=bash
project qfettes/DeepRL-Tutorials 25fa0bf
[[ -z ${INSTALL:-} ]] || python -m launchers.install ipython ipykernel ipywidgets

trains Figure 01.DQN.ipynb
