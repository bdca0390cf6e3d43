# shellcheck shell=bash
project pytorch/examples 2cde43199aec3bd241471a876ffb4e59159ed867:reinforcement_learning

trains '^Episode 50' reinforce.py
trains '^Episode 50' actor_critic.py
resumes 90 reinforce.py
resumes 90 actor_critic.py
