"""One training job: settings, run folder, checkpoints, signals and progress."""
