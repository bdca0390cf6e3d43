"""stable-baselines' algorithms. Each turns an old class's arguments into a Config and hooks."""
