"""What a run writes down: the logger and monitor files."""
