"""Resuming a loop of the script's own.

`rewriting` gives each loop a `Site`, which reports to the `Watch`. That decides when a running `Loop` is saved.
"""
