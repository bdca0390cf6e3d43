"""Trying every run of a sweep before any starts. The user's code runs in a sandbox for that."""
