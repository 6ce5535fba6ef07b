"""Tokenized and tagged corpora. Every format is read into blocks, and written from them."""
