"""baselines' `plot_util`: finding runs, smoothing their curves, and drawing them in groups."""
