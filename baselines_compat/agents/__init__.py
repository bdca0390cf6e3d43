"""Networks, rollouts, algorithms and model files, on torch."""
