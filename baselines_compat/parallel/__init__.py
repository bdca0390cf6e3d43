"""The MPI world, and the cores that a rank owns."""
