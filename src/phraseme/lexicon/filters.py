"""Filter a lexicon's entries by their forms."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.languages.normalization import normalize_for_lookup
from phraseme.runtime.arrays import (
    Array,
    find_indices,
    to_arrow_strings,
    to_numpy,
)


class EntryForms:
    """The normalized citation form, lemmas and variants of each entry of a table.

    Each `match_` method returns a boolean mask over the entries.
    """

    def __init__(self, table: pa.Table) -> None:
        variants = table["variants"].combine_chunks()
        columns = [table[name].combine_chunks() for name in ("expression", "lemmas")]
        self._entry_count = len(table)
        self._forms = normalize_for_lookup(
            pa.concat_arrays([*columns, variants.flatten().field("form")])
        )
        rows = np.arange(len(table))
        self._form_rows = np.concatenate([rows, rows, to_numpy(pc.list_parent_indices(variants))])

    def match_exactly(self, expressions: Iterable[str]) -> Array:
        """Select the entries with a form that equals one of `expressions`."""
        queries = normalize_for_lookup(to_arrow_strings(expressions))
        return self._build_mask(self._form_rows[find_indices(self._forms, queries) >= 0])

    def match_any_word(self, words: Iterable[str]) -> Array:
        """Select the entries that contain one of `words`. A final period is ignored."""
        form_words = pc.split_pattern(self._forms, " ")
        word_rows = self._form_rows[to_numpy(pc.list_parent_indices(form_words))]
        queries = pc.utf8_rtrim(normalize_for_lookup(to_arrow_strings(words)), ".")
        is_match = find_indices(pc.utf8_rtrim(form_words.values, "."), queries) >= 0
        return self._build_mask(word_rows[is_match])

    def match_substring(self, phrases: Iterable[str]) -> Array:
        """Select the entries that contain one of `phrases` as whole words."""
        padded_forms = pc.binary_join_element_wise("", self._forms, "", " ")
        is_match = np.zeros(len(padded_forms), bool)
        for phrase in normalize_for_lookup(to_arrow_strings(phrases)).to_pylist():
            is_match |= to_numpy(pc.match_substring(padded_forms, f" {phrase} "))
        return self._build_mask(self._form_rows[is_match])

    def _build_mask(self, rows: Array) -> Array:
        return np.bincount(rows, minlength=self._entry_count) > 0
