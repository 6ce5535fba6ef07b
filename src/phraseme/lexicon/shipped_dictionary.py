"""The dictionary that ships with a language: the multiword headwords of open dictionaries."""

from enum import IntFlag
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from phraseme.languages import LanguagePack
from phraseme.lexicon.dictionary import Dictionary
from phraseme.runtime.arrays import Array, to_numpy

# The columns are `form`, after `normalize_for_lookup`, and `sources`, a `DictionarySource` mask.
DICTIONARY_FILE = "dictionary.parquet"
# The entry patterns of the headwords that discovery adds. `grade` is a `DictionarySource` mask.
IDIOM_PATTERNS_FILE = "idioms.parquet"
# A bit of both masks above the sources: the entry's words mostly meet literally or by chance, as
# those of "in the bag" do, so a match alone is no reason to list it.
MOSTLY_LITERAL_BIT = 128


class DictionarySource(IntFlag):
    """The published dictionaries behind the shipped one. Its file stores these values."""

    WIKTIONARY = 1  # a headword
    DELA = 2
    WORDNET = 4
    TRANSLATION = 8  # a translation in Wiktionary, which may be a free phrase
    IDIOM = 16  # in Wiktionary's category of idioms, or a proverb


def has_shipped_dictionary(language: LanguagePack) -> bool:
    """Return whether a dictionary ships with `language`."""
    return language.has_resource(DICTIONARY_FILE)


def lookup_sources(language: LanguagePack, *columns: pa.Array) -> Array:
    """Return, for each row, the uint8 `DictionarySource` mask of its first listed value, or 0."""
    return _load_dictionary(language).lookup(*columns).clip(0).astype(np.uint8)


@cache
def load_idiom_patterns(language: LanguagePack) -> pa.Table:
    """Return the patterns of the headwords that discovery adds, in ENTRY_PATTERN_SCHEMA."""
    return pq.ParquetFile(language.get_resource(IDIOM_PATTERNS_FILE)).read()


@cache
def _load_dictionary(language: LanguagePack) -> Dictionary:
    """Return a dictionary whose entry ids are source masks."""
    table = pq.ParquetFile(language.get_resource(DICTIONARY_FILE)).read()
    return Dictionary(table["form"].combine_chunks(), to_numpy(table["sources"]), exact=False)
