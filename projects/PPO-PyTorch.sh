# shellcheck shell=bash
project nikhilbarhate99/PPO-PyTorch 81b25e7 PPO.py

resumes 32 PPO.py
