"""Additive count tables, so that each shard can be counted independently."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel, find_run_offsets
from phraseme.runtime.intrinsics import PREFETCH_DISTANCE, prefetch, select


@dataclass(frozen=True)
class CountTable:
    """Sorted distinct (n,) int64 `keys`, and (n, width) int64 `values`.

    Column 0 is a count, which addition sums. Any other columns describe one example match:
    addition takes them from the row with the lower value in column 1.
    """

    keys: Array
    values: Array

    @classmethod
    def from_keys(cls, keys: Array) -> "CountTable":
        """Count the occurrences of each key. Sorts `keys` in place."""
        keys.sort()
        offsets = find_run_offsets(keys)
        return cls(keys.take(offsets[:-1]), np.diff(offsets).reshape(-1, 1))

    @classmethod
    def from_examples(cls, sorted_keys: Array, order: Array, examples: Array) -> "CountTable":
        """Count each key, and keep its row of `examples` with the lowest first column.

        Args:
            sorted_keys: The first result of `sort_with_order(keys)`.
            order: Its second result.
            examples: (n, width - 1) int64, with a row for each of `keys`.
        """
        keys = sorted_keys.take(find_run_offsets(sorted_keys)[:-1])
        values = np.empty((len(keys), 1 + examples.shape[1]), np.int64)
        _reduce_examples(sorted_keys, order, examples, values)
        return cls(keys, values)

    @property
    def counts(self) -> Array:
        return self.values[:, 0]

    def __len__(self) -> int:
        return len(self.keys)

    def select_range(self, min_key: int, max_key: int) -> "CountTable":
        """Return a view of the rows from `min_key` to `max_key`, inclusive."""
        rows = slice(self.keys.searchsorted(min_key), self.keys.searchsorted(max_key, "right"))
        return CountTable(self.keys[rows], self.values[rows])

    def __add__(self, other: "CountTable") -> "CountTable":
        capacity, width = len(self) + len(other), self.values.shape[1]
        keys, values = np.empty(capacity, np.int64), np.empty((capacity, width), np.int64)
        row_count, *read_counts = _merge_tables(
            self.keys, self.values, other.keys, other.values, keys, values, tuple(range(width))
        )
        for table, start in zip((self, other), read_counts, strict=True):
            tail = slice(row_count, row_count + len(table) - start)
            keys[tail], values[tail], row_count = (
                table.keys[start:],
                table.values[start:],
                tail.stop,
            )
        # Shrinking in place frees the rows of shared keys without a copy.
        keys.resize(row_count, refcheck=False)
        values.resize((row_count, width), refcheck=False)
        return CountTable(keys, values)


class CountTableAccumulator:
    """A running sum. Tables of similar size merge first, so each key is copied O(log n) times.

    A table of `max_row_count` rows or more is merged only by `merge_all`.
    """

    def __init__(self, max_row_count: float = math.inf) -> None:
        self.tables: list[CountTable] = []
        self._max_row_count = max_row_count

    def add(self, table: CountTable) -> None:
        while self.tables and len(self.tables[-1]) < min(1.5 * len(table), self._max_row_count):
            table = self.tables.pop() + table
        self.tables.append(table)

    def merge_all(self) -> CountTable:
        """Return the sum of one or more tables, and empty the accumulator."""
        while len(self.tables) > 1:
            # Ties in column 1 go to the earlier table, so only adjacent tables are merged.
            sizes = [len(left) + len(right) for left, right in pairwise(self.tables)]
            index = sizes.index(min(sizes))
            self.tables[index : index + 2] = [self.tables[index] + self.tables[index + 1]]
        return self.tables.pop()


@compile_kernel
def _reduce_examples(
    sorted_keys: Array,  # (n,) int64
    order: Array,  # (n,) int64
    examples: Array,  # (n, width - 1) int64
    values: Array,  # (distinct key count, width) int64, output
) -> None:
    """Find each key's count and best row without a branch, and then copy those rows."""
    group, count, previous_key, best_row, best_rank = -1, 0, 0, 0, 0
    for index in range(len(order)):
        upcoming_row = order[np.uint64(min(index + PREFETCH_DISTANCE, len(order) - 1))]
        prefetch(examples, upcoming_row * examples.shape[1])
        is_first = (index == 0) | (sorted_keys[index] != previous_key)
        previous_key, rank = sorted_keys[index], examples[np.uint64(order[index]), 0]
        is_best = is_first | (rank < best_rank)
        best_row = select(is_best, order[index], best_row)
        best_rank = select(is_best, rank, best_rank)
        group, count = group + is_first, select(is_first, 1, count + 1)
        values[np.uint64(group), 0], values[np.uint64(group), 1] = count, best_row
    for group in range(len(values)):
        row = np.uint64(values[group, 1])
        for column in range(examples.shape[1]):
            values[group, column + 1] = examples[row, column]


@compile_kernel
def _merge_tables(
    left_keys: Array,  # (n,) int64
    left_values: Array,  # (n, width) int64
    right_keys: Array,  # (m,) int64
    right_values: Array,  # (m, width) int64
    keys: Array,  # (n + m,) int64, output
    values: Array,  # (n + m, width) int64, output
    columns: tuple[int, ...],  # A tuple's length is a compile-time constant, so its loop unrolls.
) -> tuple[int, int, int]:
    """Merge two sorted tables until one ends. Return the numbers of rows written and read."""
    left = right = row_count = 0
    while left < len(left_keys) and right < len(right_keys):
        row, left_row, right_row = np.uint64(row_count), np.uint64(left), np.uint64(right)
        # Branch-free, because random keys make the comparison unpredictable.
        in_left = left_keys[left_row] <= right_keys[right_row]
        in_right = right_keys[right_row] <= left_keys[left_row]
        keys[row] = select(in_left, left_keys[left_row], right_keys[right_row])
        values[row, 0] = select(in_left, left_values[left_row, 0], 0)
        values[row, 0] += select(in_right, right_values[right_row, 0], 0)
        if len(columns) > 1:
            is_right_lower = right_values[right_row, 1] < left_values[left_row, 1]
            use_left = in_left & ~(in_right & is_right_lower)
            for column in range(1, len(columns)):
                values[row, column] = select(
                    use_left, left_values[left_row, column], right_values[right_row, column]
                )
        left, right, row_count = left + in_left, right + in_right, row_count + 1
    return row_count, left, right
