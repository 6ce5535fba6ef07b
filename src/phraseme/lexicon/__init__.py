"""The result: entries in citation form, and the files that hold them."""
