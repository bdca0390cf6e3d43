"""What happens to a script's own objects while it learns, saved as plain data and done again in a later process."""
