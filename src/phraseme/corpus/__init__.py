"""The tagged corpus: reading it into shards, storing it as an index, and running passes over it."""
