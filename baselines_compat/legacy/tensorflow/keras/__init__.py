"""Keras 2.2, on `tf.keras`.

What `tf.keras` only lacks is added to its classes, by `arguments` and `attributes`. Where the same call meant something
else in the package `keras`, a script that imports that package gets a class or function of ours, by `names`.
"""
