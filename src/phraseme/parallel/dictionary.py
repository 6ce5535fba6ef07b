"""A bilingual dictionary of single words, read from files or inferred from links."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.candidates.lemma_vocabulary import LemmaVocabulary, find_lemma_ids
from phraseme.errors import PhrasemeError
from phraseme.formats.sheets import read_rows
from phraseme.languages import LanguagePack
from phraseme.languages.normalization import normalize_token_array
from phraseme.parallel.alignment import Alignment
from phraseme.parallel.links import filter_one_to_one
from phraseme.runtime.arrays import Array, to_arrow_strings
from phraseme.runtime.pairs import pack_pairs, unpack_pairs

# An inferred translation has at least this many of a word's one-to-one links, and this share.
MIN_LINK_COUNT, MIN_LINK_SHARE = 2, 0.05

# A corpus's lemmas, and the language by whose spelling rules they are looked up.
CorpusLemmas = tuple[LemmaVocabulary, LanguagePack]


@dataclass(frozen=True)
class BilingualDictionary:
    """Two columns of lowercase lemmas, with a row per translation."""

    sources: pa.Array
    targets: pa.Array

    def get_lemma_pairs(self, source: CorpusLemmas, target: CorpusLemmas) -> Array:
        """Return the rows that both corpora have, as sorted packed pairs of lemma ids."""
        source_ids = find_lemma_ids(self.sources, *source)
        target_ids = find_lemma_ids(self.targets, *target)
        return np.unique(pack_pairs(source_ids, target_ids)[(source_ids >= 0) & (target_ids >= 0)])

    def swap_if_reversed(self, source: CorpusLemmas) -> "BilingualDictionary":
        """Put first the column that has more of the lemmas of `source`."""
        first_count, second_count = (
            np.count_nonzero(np.unique(find_lemma_ids(column, *source)) >= 0)
            for column in (self.sources, self.targets)
        )
        if first_count >= second_count:
            return self
        return BilingualDictionary(self.targets, self.sources)


def read_bilingual_dictionary(paths: Iterable[Path], source: CorpusLemmas) -> BilingualDictionary:
    """Merge tables whose first two columns are a word and its translation, in either order.

    Raises:
        PhrasemeError: A file has no row of two single words.
    """
    dictionaries = []
    for path in paths:
        rows = [row[:2] for row in read_rows(path) if len(row) > 1 and " " not in row[0] + row[1]]
        if not rows:
            raise PhrasemeError(
                f"`bilingual` file {path} needs a column of words and one of their translations."
            )
        first, second = (
            pc.utf8_lower(normalize_token_array(to_arrow_strings(cells)))
            for cells in zip(*rows, strict=True)
        )
        dictionaries.append(BilingualDictionary(first, second).swap_if_reversed(source))
    return BilingualDictionary(
        pa.concat_arrays([dictionary.sources for dictionary in dictionaries]),
        pa.concat_arrays([dictionary.targets for dictionary in dictionaries]),
    )


def infer_bilingual_dictionary(alignment: Alignment) -> BilingualDictionary:
    """Collect the pairs of lemmas that one-to-one links connect often enough."""
    source, target = alignment.source, alignment.target
    sources, targets = unpack_pairs(filter_one_to_one(alignment.symmetrize("union")))
    linked_lemmas = pack_pairs(source.lemmas[sources], target.lemmas[targets])
    lemma_pairs, counts = np.unique(linked_lemmas, return_counts=True)
    source_ids, target_ids = unpack_pairs(lemma_pairs)
    source_totals = np.bincount(source_ids, counts)[source_ids]
    is_frequent = (counts >= MIN_LINK_COUNT) & (counts >= MIN_LINK_SHARE * source_totals)
    return BilingualDictionary(
        source.lemma_vocabulary.lemmas.take(source_ids[is_frequent]),
        target.lemma_vocabulary.lemmas.take(target_ids[is_frequent]),
    )
