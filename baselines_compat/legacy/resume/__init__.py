"""`--checkpoint-dir`: a script runs again from its top, and each call of `learn` goes on from where it was."""
