"""The entry patterns that ship with a language: from `discover`, and from open dictionaries."""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from phraseme.annotation.feature_extraction import LIST_BITS, SCORE_BITS
from phraseme.languages import LanguagePack
from phraseme.matching.matches import NO_WORD, Matches
from phraseme.matching.token_features import PART_ACRONYMS, PART_FORMS, PART_LEMMAS, EncodedTokens
from phraseme.matching.trie import ENTRY_PATTERN_SCHEMA, LexiconTrie
from phraseme.runtime.arrays import match_regex, to_numpy

BUILT_IN_LEXICON_FILE = "expressions.parquet"
# The score bin of a grade for a discovered score under 0.25.
MAX_WEAK_SCORE_BIN = 3
# An entry with an acronym and a lowercase word, such as "US dollar".
ACRONYM_ENTRY = r"(?:^| )\p{Lu}{2,5} .*\p{Ll}|\p{Ll}.* \p{Lu}{2,5}$"


class BuiltInTrie(LexiconTrie):
    """A trie whose patterns are in lower case, so it checks an entry's acronym after the match."""

    def __init__(self, patterns: pa.Table) -> None:
        super().__init__(patterns)
        self._has_acronym = match_regex(patterns["expression"], ACRONYM_ENTRY)

    def find(self, tokens: EncodedTokens) -> Matches:
        matches = super().find(tokens)
        is_dropped = self._has_acronym.take(matches.ids)
        if not np.count_nonzero(is_dropped):
            return matches
        positions = matches.take(is_dropped).to_padded_positions()
        codes = tokens.attributes[tokens.type_ids[positions]]
        # Only an acronym has a code in capitals that differs from those of its form and its lemma.
        is_acronym = (codes[..., [PART_FORMS, PART_LEMMAS]] != codes[..., [PART_ACRONYMS]]).all(2)
        is_dropped[is_dropped] = ~np.any(is_acronym & (positions != NO_WORD), axis=1)
        return matches.take(~is_dropped)


@cache
def load_built_in_trie(
    language: LanguagePack, *, include_ungraded: bool, include_weak: bool
) -> LexiconTrie:
    """Return the trie of the language's built-in lexicon, which is empty if it has none.

    An ungraded pattern is an idiom that is no evidence to a finder. Only a model that trusts the
    lexicon, and so merely verifies a match, has a use for it. A weak pattern is in no dictionary,
    and has a low score. Those make about half of all matches.
    """
    path = language.find_resource(BUILT_IN_LEXICON_FILE)
    table = pq.ParquetFile(path).read() if path else ENTRY_PATTERN_SCHEMA.empty_table()
    grades = to_numpy(table["grade"])
    is_weak = (grades & LIST_BITS == 0) & (grades & SCORE_BITS <= MAX_WEAK_SCORE_BIN)
    is_weak &= to_numpy(table["score"]) == 0
    return BuiltInTrie(table.filter(np.where(grades, ~is_weak | include_weak, include_ungraded)))
