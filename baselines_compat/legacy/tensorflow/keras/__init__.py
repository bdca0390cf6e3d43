"""The package `keras`, where the same call meant something else than in `tf.keras`.

`keras_names` says which names come from here. But for `package`, importing one of these modules loads TensorFlow.
"""
