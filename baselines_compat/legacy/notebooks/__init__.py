"""Jupyter and Colab notebooks, under the runner or in a live kernel."""
