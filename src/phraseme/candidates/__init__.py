"""Candidates: the lemma sequences that a query matches, with their keys and counts."""
