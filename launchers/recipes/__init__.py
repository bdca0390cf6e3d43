"""`--config`: an entry of one of rl-baselines-zoo's files of hyperparameters, as a launcher's settings."""
