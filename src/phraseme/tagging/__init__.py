"""From raw text to sentences of words, each with a lemma and a UPOS tag."""
