"""Long containers of plain objects, for which a walk is too slow.

Like things are handled together, as columns. An object is known by its address in the process that saved it, so what
is shared is stored once, and what has not changed gives the same chunks at the next checkpoint.
"""
