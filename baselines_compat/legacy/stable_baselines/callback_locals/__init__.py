"""What callbacks find in `locals`: the variables of the old training loops, worked out when they are read."""
