"""pandas before Copy-on-Write, for the script's own code: a write to a part of a table changes the table."""

import pandas as pd

from baselines_compat.legacy.era.frames import chained, values


def restore() -> None:
    if int(pd.__version__.partition(".")[0]) >= 3:
        values.restore()
        chained.restore()
