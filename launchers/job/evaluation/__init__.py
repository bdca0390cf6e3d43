"""`--eval-every`: scores from separate envs as a run goes, and its best model."""
