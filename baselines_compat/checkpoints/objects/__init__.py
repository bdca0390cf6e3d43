"""What happens to a script's own objects while it learns, saved as plain data and done again in a later process.

A file that is held open with mode `w` is restored up to 256 MiB. One that is open for appending, reading or updating
is reported as lost. So is a function that is made during `learn`, and a replay buffer that is replaced or edited then.
A scipy or sklearn object is reported only if it changes.
"""
