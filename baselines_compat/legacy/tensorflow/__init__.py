"""TensorFlow 1 for a script's own code: serving its import, and the layers and helpers that both old libraries had.

These modules import without TensorFlow, and load it when they are used.
"""
