"""Playing a stored model, for `evaluate`, `report` and `--play`."""
