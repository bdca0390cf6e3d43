"""stable-baselines' own helpers in TensorFlow. What both libraries had is one folder up."""
