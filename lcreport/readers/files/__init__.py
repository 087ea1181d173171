"""Listing, naming and opening input files."""
