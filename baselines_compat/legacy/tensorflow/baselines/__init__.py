"""OpenAI baselines' own layers, networks and helpers in TensorFlow. What both libraries had is one folder up."""
