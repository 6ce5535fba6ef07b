"""Building a language pack from a treebank, and from optional text and word lists."""
