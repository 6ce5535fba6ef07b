"""Reading and writing files. Nothing here knows about language."""
