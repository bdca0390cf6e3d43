"""TensorFlow 1 for a script's own code: serving its import, and the layers and helpers that both old libraries had.

These modules import without TensorFlow, and load it when they are used.

`tf.contrib` has the modules in `contrib.MODULES`, and `import keras` gives Keras 2.2's API. oneDNN's kernels are on
unless `TF_ENABLE_ONEDNN_OPTS=0`, without which pooling with channels first cannot be built.
"""

from baselines_compat.legacy.tensorflow.stand_in import StandIn as StandIn  # An earlier release's pickles look here.
