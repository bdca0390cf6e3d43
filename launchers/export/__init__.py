"""Writing a stored model in a form that other libraries open without this package."""
