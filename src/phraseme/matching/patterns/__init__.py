"""The pattern syntax tree, and a parser for each notation."""
