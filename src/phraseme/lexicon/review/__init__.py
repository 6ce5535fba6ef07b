"""Review decisions: their store, entry identity, and import and export."""
