"""Translating a TensorFlow graph into the plain data that `tf_graphs` runs on torch."""
