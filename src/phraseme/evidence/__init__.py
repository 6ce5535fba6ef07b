"""Corpus passes that gather statistics about candidates. `features` turns them into numbers."""
