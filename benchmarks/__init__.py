"""Benchmarks of speed and quality. They read the data directory that $PHRASEME_DATA names."""
