"""Statistics that know no kind of curve."""
