"""What turns observations into actions and values."""
