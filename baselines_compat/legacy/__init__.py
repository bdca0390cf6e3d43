"""Old import names and old signatures, mapped onto the rest of the package. Import them by their old names."""
