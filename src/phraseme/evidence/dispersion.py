"""How widely each candidate's matches are spread over the corpus."""

import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.runtime.intrinsics import PREFETCH_DISTANCE, prefetch

# Dispersion is counted over blocks of BLOCK_SIZE tokens, and over PART_COUNT equal parts.
BLOCK_SIZE, PART_COUNT = 1024, 64
# The columns of the table. Blocks are numbered from 1, so that 0 means none.
BLOCK_COUNT, FIRST_BLOCK, LAST_BLOCK, PART_MASK, COLUMN_COUNT = range(5)


class Dispersion:
    """The blocks and parts that have a match, in a corpus of `token_count` tokens."""

    def __init__(self, candidate_count: int, token_count: int) -> None:
        self._table = np.zeros((candidate_count, COLUMN_COUNT), np.int64)
        self._token_count = token_count

    @property
    def block_counts(self) -> Array:
        """For each candidate, the number of blocks that have a match."""
        return self._table[:, BLOCK_COUNT]

    @property
    def part_masks(self) -> Array:
        """For each candidate, an int64 with a bit for each part that has a match."""
        return self._table[:, PART_MASK]

    @property
    def part_counts(self) -> Array:
        """For each candidate, the number of parts that have a match."""
        return np.asarray(np.bitwise_count(self.part_masks.view(np.uint64)))

    def add_shard(self, candidate_ids: Array, starts: Array, shard_offset: int) -> None:
        """Add the next shard's matches. Those of one candidate must be in text order."""
        _add_matches(candidate_ids, starts, shard_offset, self._token_count, self._table)

    def __iadd__(self, following: "Dispersion") -> "Dispersion":
        """Add the dispersion in the text that follows."""
        block_counts, first_blocks, last_blocks, part_masks = self._table.T
        next_block_counts, next_first_blocks, next_last_blocks, next_part_masks = following._table.T
        np.copyto(first_blocks, next_first_blocks, where=block_counts == 0)
        # A block that straddles the boundary counts once.
        is_straddling = (next_first_blocks == last_blocks) & (next_block_counts > 0)
        block_counts += next_block_counts - is_straddling
        np.maximum(last_blocks, next_last_blocks, out=last_blocks)
        part_masks |= next_part_masks
        return self


@compile_kernel
def _add_matches(
    candidate_ids: Array,  # (match_count,) int32
    starts: Array,  # (match_count,) int32
    shard_offset: int,
    token_count: int,
    table: Array,  # (candidate_count, COLUMN_COUNT) int64, updated in place
) -> None:
    part_start = part_end = part_bit = 0
    for row in range(len(starts)):
        upcoming_row = np.uint64(min(row + PREFETCH_DISTANCE, len(starts) - 1))
        prefetch(table, COLUMN_COUNT * candidate_ids[upcoming_row])
        candidate, position = np.uint32(candidate_ids[row]), shard_offset + starts[row]
        block = position // BLOCK_SIZE + 1
        table[candidate, FIRST_BLOCK] += block * (table[candidate, BLOCK_COUNT] == 0)
        table[candidate, BLOCK_COUNT] += table[candidate, LAST_BLOCK] != block
        table[candidate, LAST_BLOCK] = block
        if not part_start <= position < part_end:  # This spares most matches a slow division.
            part = position * PART_COUNT // token_count
            part_start, part_end = position, -(-(part + 1) * token_count // PART_COUNT)
            part_bit = 1 << part
        table[candidate, PART_MASK] |= part_bit
