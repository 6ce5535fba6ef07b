"""Pairs of 32-bit ids packed into one int64, so that NumPy can sort, count and search them."""

import numpy as np

from phraseme.runtime.arrays import Array, expand_groups

PAIR_SHIFT = 32


def pack_pairs(first: Array, second: Array) -> Array:
    """Pack two arrays of non-negative ids. The result sorts by `first`, then by `second`."""
    return np.asarray(first.astype(np.int64, copy=False) << PAIR_SHIFT | second)


def unpack_pairs(pairs: Array) -> tuple[Array, Array]:
    return pairs >> PAIR_SHIFT, pairs & (1 << PAIR_SHIFT) - 1


def swap_pairs(pairs: Array) -> Array:
    """Exchange the two ids of each pair. The result is not sorted."""
    first, second = unpack_pairs(pairs)
    return pack_pairs(second, first)


def find_paired_values(sorted_pairs: Array, queries: Array) -> tuple[Array, Array]:
    """Join `queries` with the first ids of `sorted_pairs`.

    Returns:
        For each pair whose first id equals a query: that query's row, and the pair's second id.
    """
    first_ids = np.arange(int(queries.max(initial=0)) + 2)
    pair_offsets = np.searchsorted(sorted_pairs, first_ids << PAIR_SHIFT)
    pair_rows, result_offsets = expand_groups(queries, pair_offsets)
    query_rows = np.repeat(np.arange(len(queries)), np.diff(result_offsets))
    return query_rows, unpack_pairs(sorted_pairs[pair_rows])[1]
