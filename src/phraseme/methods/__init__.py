"""Scoring methods for candidates."""
