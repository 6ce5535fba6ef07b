"""Lexicon file formats: tables, termbases, reports, and those of mwetoolkit, Weka and UCS."""
