"""`--load`: a run that starts from a saved model."""
