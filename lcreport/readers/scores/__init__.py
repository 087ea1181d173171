"""Tables to size and parameter curves."""
