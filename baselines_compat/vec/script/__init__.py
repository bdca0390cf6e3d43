"""What the running script has done to other modules, which decides how its workers start.

A fresh worker imports each module anew, without the script's changes. The old libraries had two ways to pass those on.
Their fresh workers ran the *top* of the script, which is all that lies outside its `__main__` guard. Their forks needed
no guard. A script that is known to change nothing needs neither.

source.py    a module's syntax tree, and where its names' values come from
effects.py   what one line may change
changes.py   what the whole script may have changed, and whether its top covers that
streams.py   the random streams that a fork would have had as a fresh worker
"""
