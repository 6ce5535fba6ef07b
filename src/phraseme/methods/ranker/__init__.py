"""The default method: gradient-boosted trees over the corpus features."""
