# shellcheck shell=bash
project inoryy/tensorflow2-deep-reinforcement-learning 964fa7d

trains 'Episode: 020' a2c.py
