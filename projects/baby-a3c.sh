# shellcheck shell=bash
project greydanus/baby-a3c 7f9734b baby-a3c.py

trains 'run loss' baby-a3c.py --env Breakout-v4 --processes 2
