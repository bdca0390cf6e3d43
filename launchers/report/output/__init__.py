"""What a report shows: its table in each format, its notes and warnings, and its figures."""
