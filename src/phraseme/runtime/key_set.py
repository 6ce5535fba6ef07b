"""A sorted array of 64-bit hash keys with constant-time lookup."""

import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.runtime.intrinsics import PREFETCH_DISTANCE, prefetch


class KeySet:
    """Sorted, distinct int64 `keys`, indexed by their top bits.

    The keys must be uniformly distributed, as hashes are: a bucket then holds about one key.
    """

    def __init__(self, keys: Array) -> None:
        bucket_bits = max(len(keys), 2).bit_length()
        bucket_count = 1 << bucket_bits
        self.keys = keys
        self.shift = 64 - bucket_bits
        # Keys are signed, so the shifted key is offset by half of the bucket count.
        buckets = (keys >> self.shift) + bucket_count // 2
        bucket_sizes = np.bincount(buckets, minlength=bucket_count)
        self.bucket_starts = np.concatenate([[0], np.cumsum(bucket_sizes)]).astype(np.int32)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, queries: Array) -> Array:
        """Return the int32 index in `keys` of each int64 query, or -1."""
        indices = np.full(len(queries), -1, np.int32)
        if len(self):
            _find_keys(self.keys, self.bucket_starts, self.shift, queries, indices)
        return indices


@compile_kernel
def seek_key(keys: Array, start: int, key: int) -> int:
    """Return the first index from `start` whose key is at least `key`, or else the last index.

    keys: int64[key_count], sorted and not empty
    """
    last = len(keys) - 1
    index = min(start, last)
    # Two steps are nearly always enough, and these need no branch.
    for _ in range(2):
        index = min(index + (keys[np.uint32(index)] < key), last)
    while keys[np.uint32(index)] < key and index < last:
        index += 1
    return index


@compile_kernel
def _find_keys(
    keys: Array, bucket_starts: Array, shift: int, queries: Array, indices: Array
) -> None:
    """Look up many keys. The first loop reads the buckets, so that the second can prefetch.

    keys: int64[key_count], not empty
    bucket_starts: int32[bucket_count + 1]
    queries: int64[n]
    indices: int32[n], output
    """
    for row in range(len(queries)):
        indices[row] = bucket_starts[(queries[row] >> shift) + len(bucket_starts) // 2]
    for row in range(len(queries)):
        prefetch(keys, indices[min(row + PREFETCH_DISTANCE, len(queries) - 1)])
        index = seek_key(keys, indices[row], queries[row])
        indices[row] = index if keys[index] == queries[row] else -1
