"""A TensorFlow 1 graph as data, run by torch. `networks/` makes each kind of network from such a graph.

`TEST_OPERATION_ROUNDS=30 scripts/test tests/legacy/tensorflow/test_operations.py` compares each operation with
TensorFlow on random shapes. With TensorFlow 2.22, outputs agree to 3e-7 and gradients to 2e-6, relative to a tensor's
largest element or 1. Gradients of dilated, grouped and NCHW convolutions are not compared.
"""
