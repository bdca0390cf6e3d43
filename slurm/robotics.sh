#!/usr/bin/env bash
#SBATCH --job-name=robotics
#SBATCH --ntasks-per-node=8
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Usage: sbatch [SBATCH FLAGS] robotics.sh [LAUNCHER FLAGS], with your Python environment active.
# USR1 comes two minutes before the time limit. The run then saves and requeues itself.

exec python -m launchers.slurm run_robotics "$@"
