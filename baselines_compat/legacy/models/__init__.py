"""stable-baselines' algorithms, policies and callbacks, as thin layers over `agents`."""
