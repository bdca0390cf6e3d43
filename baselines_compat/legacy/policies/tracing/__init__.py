"""From a script's policy to a network that torch trains: build its graph, translate it, and check the result."""
