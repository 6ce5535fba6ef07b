"""Properties of word forms, and rows of word ids as strings."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.corpus.vocabulary import Vocabulary
from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import Array, compute_offsets, join_runs, match_regex, to_numpy
from phraseme.tags import TAG_IDS

# German capitalizes nearly all common nouns' lemmas, and other languages nearly none.
MIN_CAPITALIZED_NOUN_SHARE = 0.8


def is_capitalized(vocabulary: Vocabulary) -> Array:
    """For each word type, whether its form has a capital other than that of a German noun."""
    has_capital = to_numpy(pc.not_equal(vocabulary.forms, vocabulary.lowercase_forms))
    if len(nouns := find_capitalized_nouns(vocabulary)):
        has_capital[nouns] &= match_regex(vocabulary.forms.take(nouns), r"\pL\p{Lu}")
    return has_capital


def find_capitalized_nouns(vocabulary: Vocabulary) -> Array:
    """Return the types of all common nouns if the orthography capitalizes them, or else none."""
    nouns = np.flatnonzero(vocabulary.tags == TAG_IDS["NOUN"])
    is_title_case = to_numpy(pc.utf8_is_title(vocabulary.lemmas))[nouns]
    counts = vocabulary.counts[nouns]
    is_capitalizing = counts[is_title_case].sum() > MIN_CAPITALIZED_NOUN_SHARE * counts.sum()
    return nouns if is_capitalizing else nouns[:0]


def is_inflected(vocabulary: Vocabulary) -> Array:
    """For each word type, whether its stem differs from its lemma, ignoring case."""
    return to_numpy(pc.not_equal(pc.utf8_lower(vocabulary.lemmas), vocabulary.lowercase_stems))


def join_words(strings: pa.Array, ids: Array, separator: str) -> pa.Array:
    """Join `strings[id]` along each row of `ids`, skipping `NO_WORD`."""
    is_word = ids != NO_WORD
    return join_runs(strings.take(ids[is_word]), compute_offsets(is_word.sum(axis=1)), separator)
