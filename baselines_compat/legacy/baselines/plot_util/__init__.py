"""baselines' `plot_util`: finding runs, smoothing their curves, and drawing them in groups.

The numbers are baselines'. Runs are sorted by path, and groups get their colours in that order. A run whose monitor
file cannot be read has `monitor=None`. `smooth` with a window of one point returns the curve unchanged.
"""
