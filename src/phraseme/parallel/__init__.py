"""Bitexts: their word alignments, and how the candidates are translated in them."""
