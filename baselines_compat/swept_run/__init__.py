"""What runs inside each Python of a sweep's run: it records the user's code, and guards the other runs' files."""
