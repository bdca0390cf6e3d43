"""What the `run_*` launchers share: the way from a command line to a running trainer."""
