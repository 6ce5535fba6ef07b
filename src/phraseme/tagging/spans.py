"""Spans of one text, and tables that look them up by hash without building substrings."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from phraseme.runtime.arrays import Array, compile_kernel, to_arrow_strings
from phraseme.runtime.key_set import KeySet

EMPTY_STRING_HASH = np.uint64(0x243F6A8885A308D3)
SPAN_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class TextSpans(NamedTuple):
    """Span `i` is `text[starts[i]:ends[i]]`. Offsets count characters, and may have any shape."""

    text: str
    starts: Array
    ends: Array

    @classmethod
    def from_texts(cls, texts: list[str]) -> "TextSpans":
        lengths = np.fromiter(map(len, texts), np.int64, len(texts))
        ends = lengths.cumsum()
        return cls("".join(texts), ends - lengths, ends)

    def take(self, indices: Array) -> "TextSpans":
        return TextSpans(self.text, self.starts[indices], self.ends[indices])

    def to_arrow(self) -> pa.Array:
        slices = map(slice, self.starts.tolist(), self.ends.tolist())
        return to_arrow_strings(list(map(self.text.__getitem__, slices)))

    def compute_hashes(self, prefix_hashes: Array | None = None) -> Array:
        """Return a flat uint64 array with the hash of each span.

        With `prefix_hashes`, hash the concatenation of each prefix and its span.
        """
        if prefix_hashes is None:
            hashes = EMPTY_STRING_HASH.repeat(self.starts.size)
        else:
            hashes = prefix_hashes.copy()
        code_points = np.frombuffer(self.text.encode("utf-32-le"), np.uint32)
        _update_hashes(code_points, self.starts.ravel(), self.ends.ravel(), hashes)
        return hashes


class StringHashIndex:
    """Finds strings in a list by the hashes of `TextSpans.compute_hashes`."""

    def __init__(self, strings: list[str]) -> None:
        self._key_set, order = _index_hashes(strings)
        self._indices = np.append(order, -1)

    def find(self, hashes: Array) -> Array:
        """Return the index in `strings` for each hash, or -1."""
        return self._indices.take(self._key_set.find(hashes.view(np.int64)))


@dataclass(frozen=True)
class StringFeatureTable:
    """A row of uint8 features for each of the distinct strings in `keys`."""

    keys: pa.Array
    rows: Array  # uint8[key_count, feature_count]

    def look_up(self, hashes: Array) -> Array:
        """Return the row of each hashed string. That of an unknown string is all 0."""
        key_set, sorted_rows = self._index
        return sorted_rows.take(key_set.find(hashes.view(np.int64)), axis=0)

    @cached_property
    def _index(self) -> tuple[KeySet, Array]:
        """The keys' hashes, and the rows in hash order followed by a zero row for index -1."""
        key_set, order = _index_hashes(self.keys.to_pylist())
        return key_set, np.pad(self.rows.take(order, axis=0), ((0, 1), (0, 0)))


def _index_hashes(strings: list[str]) -> tuple[KeySet, Array]:
    """Return the sorted hashes of `strings`, and the permutation that sorts them."""
    hashes = TextSpans.from_texts(strings).compute_hashes().view(np.int64)
    order = np.argsort(hashes)
    return KeySet(hashes[order]), order


@compile_kernel
def _update_hashes(code_points: Array, starts: Array, ends: Array, hashes: Array) -> None:
    """Extend each hash with the characters of its span.

    code_points: uint32[character_count]
    starts, ends: int64[n]
    hashes: uint64[n], input and output
    """
    for span in range(len(hashes)):
        state = hashes[span]
        for position in range(starts[span], ends[span]):
            state = (state ^ code_points[position]) * SPAN_HASH_MULTIPLIER
            state ^= state >> 32
        hashes[span] = state
