# shellcheck shell=bash
project PacktPublishing/Deep-Reinforcement-Learning-Hands-On-Second-Edition 5f48879:Chapter06
needs tensorboardX

# It has no flag to start learning sooner.
sed -i 's/^REPLAY_START_SIZE = 10000/REPLAY_START_SIZE = 1000/' 02_dqn_pong.py
resumes 60 02_dqn_pong.py
