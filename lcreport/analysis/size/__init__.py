"""Reading a size curve."""
