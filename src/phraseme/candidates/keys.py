"""Keys: a sequence of lemmas hashed to one 64-bit integer.

A key is a polynomial over random codes, one per lemma. Among the 30 million distinct sequences
of a 50-million-word corpus, the probability of any collision is about 1 in 40,000.
"""

from collections.abc import Iterator

import numpy as np

from phraseme.matching.matches import NO_WORD
from phraseme.runtime.arrays import HASH_MULTIPLIER, Array


def generate_hash_codes(count: int) -> Array:
    """Return `count` int64 codes. The seed is fixed, and a code does not depend on `count`."""
    return np.random.PCG64(0).random_raw(count).view(np.int64)


def compute_keys(rows: Array, codes: Array, seed: Array | int = 0) -> Array:
    """Return the int64 key of each row of (n, width) indexes into `codes`, skipping NO_WORD."""
    keys = np.zeros(len(rows), np.int64) + seed
    for ids in rows.T:
        present = np.flatnonzero(ids != NO_WORD)  # The later columns are mostly padding.
        keys[present] = keys.take(present) * HASH_MULTIPLIER + codes.take(ids.take(present))
    return keys


def iter_subsequence_keys(
    rows: Array, codes: Array, seed: int = 0
) -> Iterator[tuple[int, int, Array]]:
    """Yield (start, end, keys) for each range of two or more columns of unpadded `rows`."""
    column_codes = codes.take(rows.T)
    for start in range(len(column_codes) - 1):
        keys = column_codes[start] + np.int64(seed * HASH_MULTIPLIER)
        for last in range(start + 1, len(column_codes)):
            keys = keys * HASH_MULTIPLIER + column_codes[last]
            yield start, last + 1, keys
