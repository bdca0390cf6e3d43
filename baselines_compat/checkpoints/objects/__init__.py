"""What happens to a script's own objects while it trains, saved as plain data and done again in a later process.

Each object that the script can reach is restored, or is seen not to have changed, or holds no training state. Any other
is named as lost. `classification` and `catalogue` say which it is, and `kinds` has the ways to read and write them.
"""
