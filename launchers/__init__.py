"""The commands, each run as `python -m launchers.NAME`, alone or under `mpirun` or `srun`.

Each loose file is a command, and so is each folder with a `__main__.py`. The other folders are what commands share.
"""
