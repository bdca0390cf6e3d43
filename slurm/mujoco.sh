#!/usr/bin/env bash
#SBATCH --job-name=mujoco
#SBATCH --mincpus=8
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Usage: sbatch [SBATCH FLAGS] mujoco.sh [LAUNCHER FLAGS], with your Python environment active.
# Unless you give a number of tasks, each node runs 8 ranks, or one for each GPU. A default for that number would
# outlast your own flags, so only the CPUs are asked for here. For a job of fewer than 8 CPUs a node, add --mincpus 1.
# USR1 comes two minutes before the time limit. The run then saves and requeues itself.

exec python -m launchers.slurm run_mujoco "$@"
