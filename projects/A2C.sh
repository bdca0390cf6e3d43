# shellcheck shell=bash
project MG2033/A2C b9db158
needs easydict

trains ' 10/4000000' main.py --config config/breakout.json
