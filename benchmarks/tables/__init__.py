"""Each module here has a function `tables`, and `benchmarks/run` finds it by the name of its file.

A peer's Python imports the module too, so each function imports for itself what only its own side has.
"""
