"""The counts of a `Phrases` model: in Arrow arrays when they are many, or else in a dict."""

from collections.abc import Collection, Iterator, Mapping
from itertools import islice, repeat
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from phraseme.integrations.gensim.versioned_dict import VersionedDict
from phraseme.integrations.pickle_migration import PickleMigrationMixin
from phraseme.runtime.arrays import Array, find_indices, intern_values

BLOCK_SIZE = 50_000
MIN_KEYS_TO_RELEASE_MEMORY = 300_000
# Keys are binary, since Arrow's string type rejects the lone surrogates of scraped text.
KEY_TYPE = pa.large_binary()


def encode_keys(keys: Collection[str]) -> pa.Array:
    try:
        return pa.array(keys, KEY_TYPE)
    except UnicodeEncodeError:
        return pa.array([key.encode("utf-8", "surrogatepass") for key in keys], KEY_TYPE)


class KeyCounts(NamedTuple):
    """Parallel arrays of encoded keys and their int64 counts."""

    keys: pa.Array
    counts: Array

    def filter(self, mask: Array) -> "KeyCounts":
        return KeyCounts(self.keys.filter(mask), self.counts[mask])

    def iter_blocks(self) -> Iterator[dict[str, int]]:
        for start in range(0, len(self.keys), BLOCK_SIZE):
            encoded_keys = self.keys[start : start + BLOCK_SIZE].to_numpy(zero_copy_only=False)
            keys = map(bytes.decode, encoded_keys, repeat("utf-8"), repeat("surrogatepass"))
            yield dict(zip(keys, self.counts[start : start + BLOCK_SIZE].tolist(), strict=True))


EMPTY_TABLE = KeyCounts(encode_keys([]), np.zeros(0, np.int64))


def _concatenate_tables(tables: list[KeyCounts]) -> KeyCounts:
    keys, counts = zip(*tables, strict=True)
    return KeyCounts(pa.concat_arrays(keys), np.concatenate(counts))


def _sum_by_key(table: KeyCounts) -> KeyCounts:
    key_ids, keys = intern_values(table.keys)
    return KeyCounts(keys, np.bincount(key_ids, table.counts).astype(np.int64))


def _merge_tables(old: KeyCounts, new: KeyCounts) -> KeyCounts:
    """Add two tables, each of which has unique keys."""
    if not len(old.keys):
        return new
    # Only the new keys go into a hash table, which keeps peak memory low.
    new_indexes = find_indices(old.keys, new.keys)
    shared_rows = np.flatnonzero(new_indexes >= 0)
    is_new_key = np.ones(len(new.keys), bool)
    is_new_key[new_indexes[shared_rows]] = False
    table = _concatenate_tables([old, new.filter(is_new_key)])
    table.counts[shared_rows] += new.counts[new_indexes[shared_rows]]
    return table


def _compute_cutoff(counts: Array, max_size: int) -> int:
    """Return the count that a key must exceed, so that at most `max_size` keys remain."""
    return int(np.partition(counts, -max_size - 1)[-max_size - 1])


class CountStore(PickleMigrationMixin):
    """The count of each key. Beyond `max_size` keys, the rarest are dropped.

    The counts are in Arrow arrays if `is_packed`, and in `dictionary` otherwise. The arrays are
    smaller and faster to fill, and the dict is faster for a few keys at a time.
    """

    def __init__(self, max_size: int) -> None:
        self.max_size = max_size
        self.dictionary = VersionedDict()
        self.is_packed = False
        self.is_ambiguous = False  # whether a delimiter in a key may be part of a token
        self._table = EMPTY_TABLE
        self._pending: list[KeyCounts] = []
        self._pending_rows = 0

    def __len__(self) -> int:
        return len(self._flush_pending().keys if self.is_packed else self.dictionary)

    def add_table(self, table: KeyCounts) -> None:
        """Add counts in which a key may have several rows."""
        self.is_packed = True
        self._pending.append(table)
        self._pending_rows += len(table.keys)
        # A merge reads every key, so it is deferred until enough new rows amortize that.
        if self._pending_rows * 3 > len(self._table.keys):
            self._flush_pending()

    def add_store(self, other: "CountStore") -> None:
        """Add the counts of `other`, converting between representations as little as possible."""
        self.is_ambiguous |= other.is_ambiguous
        if other.is_packed and self.is_packed:
            self.add_table(other._flush_pending())
        elif other.is_packed and not self.dictionary:
            self._table, self.is_packed = other._flush_pending(), True
        elif other.is_packed or other.dictionary:
            counts = self.unpack()
            for block in other.iter_blocks() if other.is_packed else [other.dictionary]:
                if counts:
                    block = {key: counts.get(key, 0) + count for key, count in block.items()}
                counts.update(block)
            if len(counts) > self.max_size:
                cutoff = _compute_cutoff(np.array(list(counts.values())), self.max_size)
                for key in [key for key, count in counts.items() if count <= cutoff]:
                    del counts[key]

    def unpack(self) -> VersionedDict:
        """Move all counts to `dictionary`, and return it."""
        if self.is_packed:
            for block in self.iter_blocks():
                # No count changes, so this bypasses the version counter.
                dict.update(self.dictionary, block)
            self._table, self.is_packed = EMPTY_TABLE, False
            pa.default_memory_pool().release_unused()
        return self.dictionary

    def iter_blocks(self) -> Iterator[dict[str, int]]:
        """Yield all counts, BLOCK_SIZE keys at a time."""
        if self.is_packed:
            return self._flush_pending().iter_blocks()
        items = iter(self.dictionary.items())
        return iter(lambda: dict(islice(items, BLOCK_SIZE)), {})

    def select_frequent(self, min_count: int) -> dict[str, int]:
        if self.is_packed:
            return self._select_rows(self._flush_pending().counts >= min_count)
        return {key: count for key, count in self.dictionary.items() if count >= min_count}

    def lookup_counts(self, keys: list[str]) -> Mapping[str, int]:
        """Return a mapping with the counts of `keys`, and perhaps of others."""
        if self.is_packed and keys:
            is_queried = find_indices(self._flush_pending().keys, encode_keys(keys)) >= 0
            return self._select_rows(is_queried)
        return self.dictionary

    def _select_rows(self, mask: Array) -> dict[str, int]:
        counts: dict[str, int] = {}
        for block in self._flush_pending().filter(mask).iter_blocks():
            counts.update(block)
        return counts

    def _flush_pending(self) -> KeyCounts:
        """Merge the pending tables into the main one, and return that."""
        if self._pending:
            table = _concatenate_tables(self._pending)
            self._pending, self._pending_rows = [], 0
            table = _sum_by_key(table)
            self._release_memory()
            table = _merge_tables(self._table, table)
            if len(table.keys) > self.max_size:
                table = table.filter(table.counts > _compute_cutoff(table.counts, self.max_size))
            self._table = table
            self._release_memory()
        return self._table

    def _release_memory(self) -> None:
        """Arrow's pool retains freed memory, which saves time but inflates a large merge's peak."""
        if len(self._table.keys) > MIN_KEYS_TO_RELEASE_MEMORY:
            pa.default_memory_pool().release_unused()
