"""What Python and its libraries have since removed or changed, put back for a script's own code. Start at `table`."""
