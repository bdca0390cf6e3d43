"""What Python, numpy, torch and pandas have since removed or changed, put back for a script's own code. Start at `table`."""
