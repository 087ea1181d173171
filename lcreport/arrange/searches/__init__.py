"""Fold many configurations into one model: a size curve, a parameter curve or a search."""
