"""Algorithms that learn from the current policy's rollouts."""
