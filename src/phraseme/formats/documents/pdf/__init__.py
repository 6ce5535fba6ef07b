"""PDF, which has positioned glyphs but no paragraphs, columns, notes or page headers."""
