"""Loads the `Phrases` models that phraseme 0.1 pickled.

A pickle names modules, classes and attributes, so this maps the stored names to the current ones.
"""

import importlib
import sys
from functools import partial
from types import ModuleType
from typing import Any

PACKAGE = "phraseme.integrations"
MODULE_NAMES = {
    "phrases": "gensim.phrases",
    "phrase_counts": "gensim.count_store",
    "phrase_scores": "gensim.scoring",
    "phrase_streams": "gensim.transformed_corpus",
    "watched": "gensim.versioned_dict",
}
CLASS_NAMES = {"Counts": "CountStore", "Table": "KeyCounts", "WatchedDict": "VersionedDict"}
ATTRIBUTE_NAMES = {
    "limit": "max_size",
    "packed": "is_packed",
    "ambiguous": "is_ambiguous",
    "edits": "version",
    "_edits": "_trie_version",
    "_kept": "_cached_phrases",
    "_unaided": "_uncached_token_count",
    "_readings": "_segmentations",
    "_spent": "_is_exhausted",
}


class PickleMigrationMixin:
    """Renames the stored attributes of an instance while it is unpickled."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update((ATTRIBUTE_NAMES.get(name, name), value) for name, value in state.items())


def register_pickled_modules() -> None:
    """Make the stored module names importable, without importing their replacements yet."""
    for stored_name, current_name in MODULE_NAMES.items():
        module = ModuleType(f"{PACKAGE}.{stored_name}")
        vars(module)["__getattr__"] = partial(_get_pickled_global, f"{PACKAGE}.{current_name}")
        sys.modules[module.__name__] = module


def _get_pickled_global(module_name: str, name: str) -> Any:
    if name.startswith("_"):  # Tools such as `inspect` probe every module in `sys.modules`.
        raise AttributeError(name)
    return getattr(importlib.import_module(module_name), CLASS_NAMES.get(name, name))
