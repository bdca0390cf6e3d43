# shellcheck shell=bash
project dennybritz/reinforcement-learning 06ce312 DQN/dqn.py lib

# It has no flag to start learning sooner.
sed -i 's/replay_memory_init_size=50000,/replay_memory_init_size=500,/' DQN/dqn.py
resumes 45 DQN/dqn.py
