"""Word statistics from a reference corpus, which a small corpus cannot estimate by itself."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa

from phraseme.languages import LanguagePack
from phraseme.runtime.arrays import Array, find_indices, to_arrow_strings, to_numpy

REFERENCE_STATISTICS_FILE = "general.arrow"
VECTOR_DIMENSIONS = 48
SYNONYM_COUNT = 6
# The file stores Zipf frequencies (log10 of occurrences per billion words) times this factor.
ZIPF_SCALE = 25


@dataclass(frozen=True)
class ReferenceStatistics:
    """One row per word. The NumPy arrays have an extra last row, so index -1 means "unknown"."""

    words: pa.Array  # lowercase
    form_zipf: Array  # float64[word_count + 1]
    lemma_zipf: Array  # float64[word_count + 1]
    # int8[word_count + 1, VECTOR_DIMENSIONS], in order of decreasing variance; 0 for a rare word
    vectors: Array
    # int[word_count + 1, SYNONYM_COUNT]: rows of the nearest words of the same class, or -1
    synonyms: Array

    def find_rows(self, lowercase_words: pa.Array) -> Array:
        """Return each word's row, or -1."""
        return find_indices(lowercase_words, self.words)


@cache
def load_reference_statistics(language: LanguagePack) -> ReferenceStatistics:
    """Load the pack's statistics. They are empty if it has none."""
    path = language.find_resource(REFERENCE_STATISTICS_FILE)
    if not path:
        return ReferenceStatistics(
            words=to_arrow_strings([]),
            form_zipf=np.zeros(1),
            lemma_zipf=np.zeros(1),
            vectors=np.zeros((1, VECTOR_DIMENSIONS), np.int8),
            synonyms=np.full((1, SYNONYM_COUNT), -1),
        )
    table = pa.ipc.open_file(path.read_bytes()).read_all()
    words, form_zipf, lemma_zipf, vectors, synonyms = (
        column.combine_chunks() for column in table.columns
    )
    return ReferenceStatistics(
        words=words,
        form_zipf=np.append(to_numpy(form_zipf) / ZIPF_SCALE, 0),
        lemma_zipf=np.append(to_numpy(lemma_zipf) / ZIPF_SCALE, 0),
        vectors=_to_padded_matrix(vectors, VECTOR_DIMENSIONS, fill=0),
        synonyms=_to_padded_matrix(synonyms, SYNONYM_COUNT, fill=-1),
    )


def _to_padded_matrix(lists: pa.Array, width: int, fill: int) -> Array:
    """Convert fixed-size lists to a matrix with an extra last row of `fill`."""
    matrix = to_numpy(lists.flatten()).reshape(-1, width)
    return np.pad(matrix, ((0, 1), (0, 0)), constant_values=fill)
