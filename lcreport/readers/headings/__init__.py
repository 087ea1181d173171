"""What the name of a column, key or tag means."""
