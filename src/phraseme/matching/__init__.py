"""Pattern and lexicon matching over tagged tokens."""
