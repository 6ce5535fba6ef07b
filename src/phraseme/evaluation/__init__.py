"""Metrics for lexicons against gold lists, and for annotations against gold annotations."""
