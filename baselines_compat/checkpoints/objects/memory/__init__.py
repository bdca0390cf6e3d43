"""The memory of arrays and tensors, which is saved block by block, whatever views it."""
