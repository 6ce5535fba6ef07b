"""Look up expressions in the union of several word lists."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.word_lists import WordList
from phraseme.languages.normalization import normalize_for_lookup
from phraseme.lexicon.loading import LexiconSource, load_word_list
from phraseme.runtime.arrays import Array, find_indices, intern_values, to_arrow_strings, to_numpy


@dataclass(frozen=True)
class Dictionary:
    """Maps forms to entry ids. Unless `exact`, case, hyphens and apostrophes are ignored."""

    forms: pa.Array
    entry_ids: Array  # for each form, the id of its headword
    exact: bool
    warnings: tuple[str, ...] = ()

    @classmethod
    def read(
        cls,
        sources: Iterable[LexiconSource],
        exact: bool = False,
        *,
        language: str | None = None,
        term_column: str | None = None,
    ) -> "Dictionary":
        """Load the entries of `sources` that are not rejected. See `load_lexicon`."""
        word_lists = [
            load_word_list(source, language=language, term_column=term_column) for source in sources
        ]
        return cls.from_word_lists(word_lists, exact)

    @classmethod
    def from_word_lists(cls, word_lists: Sequence[WordList], exact: bool = False) -> "Dictionary":
        """Build a dictionary in which every headword is also a form of itself."""
        form_texts: list[str] = []
        headword_texts: list[str] = []
        for word_list in word_lists:
            form_texts += word_list.forms + word_list.headwords
            headword_texts += 2 * word_list.headwords
        forms, headwords = to_arrow_strings(form_texts), to_arrow_strings(headword_texts)
        if not exact:
            forms, headwords = normalize_for_lookup(forms), normalize_for_lookup(headwords)
        warnings = tuple(warning for word_list in word_lists for warning in word_list.warnings)
        return cls(forms, intern_values(headwords)[0], exact, warnings)

    def lookup(self, *columns: pa.Array) -> Array:
        """Return, for each row, the entry id of its first listed value in `columns`, or -1."""
        queries = pa.concat_arrays([column.fill_null("") for column in columns])
        if not self.exact:
            queries = normalize_for_lookup(queries)
        form_indexes = find_indices(queries, self.forms).reshape(len(columns), -1)
        first_columns = (form_indexes >= 0).argmax(axis=0)
        first_forms = form_indexes[first_columns, np.arange(form_indexes.shape[1])]
        return np.asarray(np.append(self.entry_ids, -1).take(first_forms))

    def lookup_table(self, table: pa.Table) -> Array:
        """Return each row's entry id by its expression or else its lemmas, or -1."""
        names = [name for name in ("expression", "lemmas") if name in table.column_names]
        return self.lookup(*(table[name].combine_chunks() for name in names))

    def get_multiword_entry_ids(self) -> Array:
        """Return the sorted ids of the entries that have a form of several words."""
        return np.unique(self.entry_ids[to_numpy(pc.match_substring(self.forms, " "))])
