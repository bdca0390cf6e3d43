"""Opening the model files of any release, without running code from them, and what a file holds beside weights."""
