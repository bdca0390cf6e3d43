"""The torch modules that algorithms train."""
