"""The old policy classes, and the way from one of them to a network."""
