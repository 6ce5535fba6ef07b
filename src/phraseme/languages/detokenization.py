"""Detokenization: from words joined by spaces to written text, as `à le fond` to `au fond`.

A rule is a regular expression and its replacement, and rules apply in order. They come from the
`spelling` key of `language.toml`, or are inferred from a corpus's multiword tokens.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

DetokenizationRules: TypeAlias = Sequence[Sequence[str]]


def detokenize_array(texts: pa.Array, rules: DetokenizationRules) -> pa.Array:
    """Apply `rules` to each of `texts`."""
    for pattern, replacement in rules:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def detokenize(text: str, rules: DetokenizationRules) -> str:
    """Apply `rules` to one text. Arrow would compile each rule again for every call."""
    for pattern, replacement in rules:
        text = _compile_pattern(pattern).sub(replacement, text)
    return text


@lru_cache(maxsize=1024)
def _compile_pattern(pattern: str) -> Any:
    # Unlike `re`, `regex` has RE2's Unicode classes, such as \pL and \p{Cyrillic}.
    import regex

    return regex.compile(pattern)
