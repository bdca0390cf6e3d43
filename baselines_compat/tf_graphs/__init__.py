"""A TensorFlow 1 graph as data, run by torch. `networks/` makes each kind of network from such a graph."""
