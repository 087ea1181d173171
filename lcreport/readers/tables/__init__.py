"""Cells, rows and nested documents to tables of named columns."""
