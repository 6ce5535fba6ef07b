"""An inverted index for the search box. A query is compared once with each distinct word."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import get_string_column
from phraseme.formats.lexicons.termbase_columns import find_termbase_columns
from phraseme.languages.normalization import normalize_for_search
from phraseme.lexicon.review.identity import (
    get_entry_lemmas,
    get_variant_forms,
    has_form_counts,
)
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    expand_groups,
    intern_values,
    join_columns,
    to_arrow_strings,
    to_numpy,
)

MAX_QUERY_WORDS = 12


def tokenize_search_query(query: str) -> list[str]:
    """Return the first `MAX_QUERY_WORDS` normalized words of `query`."""
    return str(normalize_for_search(to_arrow_strings([query]))[0]).split()[:MAX_QUERY_WORDS]


class EntrySearchIndex:
    """Maps each word to the rows with it in their headword, lemmas, variants or other terms."""

    def __init__(self, table: pa.Table) -> None:
        columns = [
            get_string_column(table, "expression"),
            get_entry_lemmas(table),
            pc.binary_join(get_variant_forms(table), " "),
        ]
        if has_form_counts(table, "translations"):
            translations = get_variant_forms(pa.table({"variants": table["translations"]}))
            columns.append(pc.binary_join(translations, " "))
        termbase_headers = find_termbase_columns(table, {}).list_headers
        columns += [
            get_string_column(table, h) for h in termbase_headers if h in table.column_names
        ]
        word_lists = pc.split_pattern(join_columns(*columns, separator=" "), " ")
        word_ids, words = intern_values(word_lists.flatten())
        # Each posting packs a word id into the high 32 bits and a row into the low 32 bits.
        rows = to_numpy(pc.list_parent_indices(word_lists))
        postings = np.sort(word_ids.astype(np.int64) << 32 | rows)
        postings = postings[np.diff(postings, prepend=-1) > 0]
        self._row_count = len(table)
        self._padded_words = join_columns(" ", normalize_for_search(words), " ")
        self._posting_rows = postings.astype(np.int32)
        self._posting_offsets = compute_offsets(np.bincount(postings >> 32, minlength=len(words)))

    def match_rows(self, words: list[str], whole_words: bool = False) -> Array:
        """Return a mask of the rows that have all `words`, as substrings unless `whole_words`."""
        mask = np.ones(self._row_count, bool)
        for word in words:
            is_match = pc.match_substring(self._padded_words, f" {word} " if whole_words else word)
            postings = expand_groups(np.flatnonzero(to_numpy(is_match)), self._posting_offsets)[0]
            has_word = np.zeros(self._row_count, bool)
            has_word[self._posting_rows[postings]] = True
            mask &= has_word
        return mask
