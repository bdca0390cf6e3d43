"""What a run writes down, and how it is read and put back: the logger, monitor files, curves and video."""
