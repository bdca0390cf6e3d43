"""Each kind of network, with a graph that was translated from TensorFlow in the place of its layers."""
