"""The forms in which callers may pass paths and lists of names."""

import os
from collections.abc import Iterable
from typing import TypeAlias

File: TypeAlias = str | os.PathLike[str]
Files: TypeAlias = File | Iterable[File]


def normalize_paths(files: Files) -> list[str]:
    """Return one path, or any iterable of paths, as a list of strings."""
    paths = [files] if isinstance(files, str | os.PathLike) else files
    return [os.fspath(path) for path in paths]


def normalize_strings(strings: str | Iterable[str]) -> list[str]:
    """Return one string, or any iterable of strings, as a list."""
    return [strings] if isinstance(strings, str) else list(strings)


def split_names(names: str | Iterable[str]) -> list[str]:
    """Split strings such as "pmi,t" at commas, colons and whitespace."""
    return " ".join(normalize_strings(names)).replace(",", " ").replace(":", " ").split()
