"""Finding runs, reading their logs, and deciding which count and in which column. `plot` uses this too."""
