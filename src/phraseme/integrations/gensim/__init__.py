"""A replacement for the `Phrases` class of gensim."""
