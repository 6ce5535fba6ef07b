"""The one representation of matches in tagged text: a start index and a token mask."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from phraseme.runtime.arrays import Array, compile_kernel, compute_offsets, intern_values

# Pads the rows of a 2-D array of token offsets, positions or ids to a common width.
NO_WORD = -1
# The bit of `Matches.flags` that is set if the last token is cited first: "decisions were made".
INVERTED_FLAG = 32
# The value of an omitted column. It is 0-dimensional, so indexing it raises IndexError.
ABSENT_COLUMN = np.zeros((), np.int64)


@dataclass(frozen=True)
class Matches:
    """A table with one row per match, normally in text order.

    Attributes:
        starts: (n,) integers. The index of each match's first token.
        masks: (n,) integers. Bit `i` is set if token `start + i` belongs to the match; a clear
            bit below the highest set bit is a gap.
        ids: Optional. What was matched: (n,) candidate ids or trie rows, or (n, source_count)
            trie rows with -1 for a source that does not match.
        keys: Optional, (n,) int64. The hash of the lemma sequence.
        flags: Optional, (n,) int8. `2 * category index + is_verbal`, plus `INVERTED_FLAG`.
        spans: Optional, (n,) int8. The number of tokens consumed, gaps included.
        label_masks: Optional, (n, label_count) int64. A token mask per pattern label.
    """

    starts: Array
    masks: Array
    ids: Array = field(default_factory=lambda: ABSENT_COLUMN)
    keys: Array = field(default_factory=lambda: ABSENT_COLUMN)
    flags: Array = field(default_factory=lambda: ABSENT_COLUMN)
    spans: Array = field(default_factory=lambda: ABSENT_COLUMN)
    label_masks: Array = field(default_factory=lambda: ABSENT_COLUMN)

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def has_gap(self) -> Array:
        """(n,) bool: whether each match is discontinuous."""
        return np.asarray(self.masks & (self.masks + 1) != 0)

    @property
    def token_counts(self) -> Array:
        """(n,) uint8: the number of tokens in each match, gaps excluded."""
        return np.asarray(np.bitwise_count(self.masks))

    def take(self, rows: Array | slice) -> "Matches":
        """Select rows by index array, boolean mask or slice."""
        columns = vars(self).values()
        return Matches(*[column[rows] if column.ndim else column for column in columns])

    @staticmethod
    def concatenate(parts: Sequence["Matches"]) -> "Matches":
        """Concatenate one or more tables that have the same optional columns."""
        if len(parts) == 1:
            return parts[0]
        columns = zip(*[vars(part).values() for part in parts], strict=True)
        return Matches(
            *[np.concatenate(chunks) if chunks[0].ndim else chunks[0] for chunks in columns]
        )

    def to_padded_positions(self) -> Array:
        """Return (n, width) token indexes, one row per match, padded with NO_WORD."""
        offsets = expand_masks(self.masks.astype(np.int64, copy=False)[:, None])
        return np.where(offsets == NO_WORD, NO_WORD, self.starts[:, None] + offsets)

    def to_flat_positions(self) -> tuple[Array, Array]:
        """Return the token indexes of all matches, and (n + 1,) offsets that delimit each match."""
        positions = self.to_padded_positions()
        return positions[positions != NO_WORD], compute_offsets(self.token_counts)


def expand_masks(masks: Array) -> Array:
    """Convert (n, mask_count) int64 masks to (n, width) int8 bit indexes, padded with NO_WORD.

    A row lists the set bits of its first mask, then those of the next. `width` is at least 2.
    """
    # Few distinct masks occur, so only those are unpacked.
    masks = np.ascontiguousarray(masks)
    row_type = pa.binary(8 * masks.shape[1])
    mask_ids, distinct = intern_values(
        pa.Array.from_buffers(row_type, len(masks), [None, pa.py_buffer(masks)])
    )
    distinct_masks = np.empty((len(distinct), masks.shape[1]), "<i8")
    distinct_masks[mask_ids] = masks
    bits = np.unpackbits(distinct_masks.view(np.uint8), axis=1, bitorder="little")
    bit_counts = bits.sum(axis=1)
    offsets = np.full((len(distinct), max(2, bit_counts.max(initial=0))), NO_WORD, np.int8)
    offsets[np.arange(offsets.shape[1]) < bit_counts[:, None]] = np.nonzero(bits)[1] % 64
    return np.asarray(offsets[mask_ids])


def find_lowest_bit(masks: Array) -> Array:
    """Return the index of each mask's lowest set bit, as int32."""
    return np.asarray(np.bitwise_count((masks & -masks) - 1), np.int32)


@compile_kernel
def compute_span(mask: int) -> int:
    """Return the bit length of a non-negative `mask`: its tokens and gaps together."""
    span = 0
    while mask >> span:
        span += 1
    return span
