"""A TensorFlow 1 graph as data, run by torch."""
