"""The discovery pipeline: configuration, planning, scoring, lexicon building and explanation."""
