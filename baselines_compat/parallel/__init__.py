"""The MPI world with its heartbeats, timeouts and exits, the SLURM job, and the cores and memory that it owns."""
