"""Training of the tagger and the segmenter."""
