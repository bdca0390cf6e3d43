# shellcheck shell=bash
project astooke/rlpyt f04f23d
needs pyprind

PYTHONPATH=. trains 'CumUpdates +[1-9]' examples/example_1.py
