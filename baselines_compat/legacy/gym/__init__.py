"""The parts of old gym that only old scripts need."""
