"""A sum of count tables that spills sorted runs to disk, and is read one key range at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from phraseme.candidates.count_table import CountTable, CountTableAccumulator
from phraseme.runtime.arrays import Array
from phraseme.runtime.spill import SharedArray, SpilledArray, SpillFile
from phraseme.runtime.workers import Workers

Result = TypeVar("Result")

MIN_KEY, MAX_KEY = np.iinfo(np.int64).min, np.iinfo(np.int64).max
# The share of the memory limit that the tables of one pass may hold before they spill.
MEMORY_FRACTION = 3 / 40
# Larger tables are merged when they spill, or else by `map`: in parallel, and in the CPU cache.
MAX_EAGER_MERGE_ROWS = 1_500_000
# The approximate number of rows in a range of `map`, chosen to fit the CPU cache.
RANGE_ROWS = 1 << 19
# Every SAMPLE_INTERVAL-th key of a run stays in memory, as a sparse index.
SAMPLE_INTERVAL = 1 << 11


class _SpilledRun(NamedTuple):
    keys: SpilledArray | SharedArray
    values: SpilledArray | SharedArray
    sampled_keys: Array


class SpillableCountTable:
    """A sum of count tables.

    Keys that are equal above bit `shift` stay in one range of `map`. `table_count` is the number
    of such sums that the pass fills, and that share its memory.
    """

    def __init__(self, workers: Workers, shift: int = 0, table_count: int = 1) -> None:
        self._workers, self._shift = workers, shift
        self._max_bytes = workers.memory * MEMORY_FRACTION / table_count
        self._in_memory = CountTableAccumulator(MAX_EAGER_MERGE_ROWS)
        self._runs: list[_SpilledRun] = []
        self._spill_file: SpillFile | None = None

    @classmethod
    def from_tables(cls, workers: Workers, tables: Iterable[CountTable]) -> "SpillableCountTable":
        """Sum `tables`, which may be larger than memory."""
        total = cls(workers)
        for table in tables:
            total.add(table)
        return total

    def add(self, table: CountTable) -> None:
        self._in_memory.add(table)
        byte_count = sum(part.keys.nbytes + part.values.nbytes for part in self._in_memory.tables)
        if byte_count > self._max_bytes:
            self._spill()

    def __iadd__(self, other: "SpillableCountTable") -> "SpillableCountTable":
        self._runs += other._runs
        self._in_memory.tables += other._in_memory.tables
        return self

    def __getstate__(self) -> dict[str, object]:
        """Spill all rows, so that only file names are pickled. This is Spark's shuffle step."""
        if self._in_memory.tables:
            self._spill()
        return vars(self)

    def select_range(self, min_key: int, max_key: int) -> CountTable:
        """Return the summed rows from `min_key` to `max_key`, inclusive."""
        total = CountTableAccumulator()
        for run in self._runs:
            first_sample = max(int(np.searchsorted(run.sampled_keys, min_key)) - 1, 0)
            end_sample = np.searchsorted(run.sampled_keys, max_key, "right")
            rows = slice(first_sample * SAMPLE_INTERVAL, end_sample * SAMPLE_INTERVAL)
            table = CountTable(run.keys.open()[rows], run.values.open()[rows])
            table = table.select_range(min_key, max_key)
            total.add(CountTable(table.keys.copy(), table.values.astype(np.int64)))
        for table in self._in_memory.tables:
            total.add(table.select_range(min_key, max_key))
        return total.merge_all()

    def merge_all(self) -> CountTable:
        return self.select_range(MIN_KEY, MAX_KEY)

    def map(self, function: Callable[[CountTable], Result]) -> Iterator[Result]:
        """Apply `function` to consecutive key ranges that cover the table, in key order."""
        samples = [run.sampled_keys for run in self._runs]
        samples += [table.keys[::SAMPLE_INTERVAL] for table in self._in_memory.tables]
        step = RANGE_ROWS // SAMPLE_INTERVAL
        split_keys = np.sort(np.concatenate(samples))[step::step]
        split_keys = np.unique(split_keys >> self._shift << self._shift)
        ranges = pairwise([MIN_KEY, *split_keys[split_keys > MIN_KEY].tolist(), MAX_KEY + 1])
        return self._workers.map_distributed(
            lambda bounds: function(self.select_range(bounds[0], bounds[1] - 1)), ranges
        )

    def _spill(self) -> None:
        table = self._in_memory.merge_all()
        values = table.values
        if values.shape[1] == 1:
            values = values.astype(np.min_scalar_type(values.max(initial=0)))
        sampled_keys = table.keys[::SAMPLE_INTERVAL].copy()
        self._runs.append(_SpilledRun(self._write(table.keys), self._write(values), sampled_keys))

    def _write(self, array: Array) -> SpilledArray | SharedArray:
        if directory := self._workers.shared_directory:
            return SharedArray.put(directory, array)
        self._spill_file = self._spill_file or SpillFile()
        return self._spill_file.put(array)
