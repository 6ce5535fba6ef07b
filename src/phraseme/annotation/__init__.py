"""Annotating expressions in running text."""
