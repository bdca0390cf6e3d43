"""What is stored: the run folder and its lock, checkpoints, the model file, and the objects that go into them."""
