"""Sentence alignment of translated documents, with no external resource."""
