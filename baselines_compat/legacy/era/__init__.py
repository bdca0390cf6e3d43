"""What Python, numpy, torch and pandas have since changed, put back for a script. Start at `removed_names`."""
