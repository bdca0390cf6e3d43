"""A script's own TensorFlow 1 code. These modules import without TensorFlow, and load it when they are used."""
