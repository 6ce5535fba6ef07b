"""Prose extraction from documents. In the extracted text, every line break ends a sentence."""
