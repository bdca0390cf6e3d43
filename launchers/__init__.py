"""Commands, each run as `python -m launchers.NAME`, alone or under `mpirun` or `srun`."""
