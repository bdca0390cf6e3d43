"""Installing an old project with pip, without harm to this package."""
