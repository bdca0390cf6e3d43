"""Resuming a loop of the script's own.

`rewriting` gives each loop a `Site`, which reports to the `Watch`. There, `sampling` chooses the runs that become
a `Loop`, and `saver` when one is saved. `public` is the same for a loop that asks for it.
"""
