"""Blind human evaluation of a lexicon: a stratified sample, its judgements and their metrics."""
