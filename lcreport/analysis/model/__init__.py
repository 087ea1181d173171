"""Judging a whole model: targets, changes, the next step and the gate."""
