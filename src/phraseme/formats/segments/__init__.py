"""Readers of the files that hold segments with their translations."""
