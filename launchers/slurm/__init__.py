"""What the scripts in `slurm/` share: start a command on every task of the job, and pass signals on."""
