"""Option declarations, shared by the command line, Python, stored settings and the web app.

Nothing here imports NumPy, Arrow or Numba, because `phraseme --help` reads these declarations.
"""
