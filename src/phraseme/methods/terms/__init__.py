"""Termhood scoring."""
