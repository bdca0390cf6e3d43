#!/usr/bin/env bash
#SBATCH --job-name=script
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Usage: sbatch [SBATCH FLAGS] script.sh [OPTIONS] OLD.py [ARGS], with your Python environment active.
#   --every-rank                  With several tasks, run a copy on each, instead of spreading one copy's workers.
#   --checkpoint-dir FOLDER       The default is named after the script and the job, under runs/.
#   --checkpoint-every SECONDS
#   --accept-losses               Resume even without state that could not be saved.
# USR1 comes two minutes before the time limit. The run then saves and requeues itself.

exec python -m launchers.slurm script "$@"
