"""Reruns the table of docs/published.md."""
