"""Playing a stored model."""
