"""Curves in, numbers and enums out. Nothing here knows a file format or writes English."""
