"""What Python, numpy, torch and pandas have since changed, put back for a script's own code. Start at `table`."""
