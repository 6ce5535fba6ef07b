"""Word sketches: the collocations of a word, by grammatical relation."""
