"""Keeps the matches that a counting pass found, so that the next pass need not search again."""

import threading
from contextlib import suppress

import numpy as np

from phraseme.corpus.corpus import Corpus, ShardView
from phraseme.errors import PhrasemeError
from phraseme.matching.matches import Matches
from phraseme.runtime.arrays import Array
from phraseme.runtime.spill import SpilledArray, SpillFile

# Bytes. The rest of a large run can use this much, so a lower limit leaves the cache no memory.
RESERVED_MEMORY = 2_000_000_000
# What one cache may take: a share of the unreserved memory, and then of the limit on disk.
MEMORY_FRACTION, DISK_FRACTION = 1 / 6, 1 / 2
# A cache of this many bytes is not worth a file.
MIN_SPILLED_BYTES = 8_000_000


class MatchCache:
    """The `starts`, `masks`, `keys` and `flags` of one source's matches in the shards of `corpus`.

    A shard is not stored if the cache or the disk is full, or if it is processed by a Spark task.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._columns: dict[int, list[Array] | list[SpilledArray]] = {}  # by shard offset
        self._byte_count = 0
        self._spill_file: SpillFile | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle as an empty cache."""
        return MatchCache, (self._corpus,)

    def put(self, view: ShardView, matches: Matches) -> None:
        """Store a copy of the matches of `view`. Thread-safe."""
        workers = self._corpus.workers
        if workers.shared_directory or view.corpus is not self._corpus:
            return
        masks = matches.masks.astype(np.min_scalar_type(matches.masks.max(initial=0)))
        columns = [matches.starts, masks, matches.keys, matches.flags]
        max_bytes = max((workers.memory - RESERVED_MEMORY) * MEMORY_FRACTION, MIN_SPILLED_BYTES)
        with self._lock, suppress(PhrasemeError):
            self._byte_count += sum(column.nbytes for column in columns)
            if self._byte_count <= max_bytes:
                self._columns[view.offset] = [column.copy() for column in columns]
            elif self._byte_count <= workers.memory * DISK_FRACTION:
                self._spill_file = self._spill_file or SpillFile()
                self._columns[view.offset] = list(map(self._spill_file.put, columns))

    def pop(self, view: ShardView) -> Matches | None:
        """Remove and return the matches of `view`, if any. `masks` may be narrower than int64.

        So the pass that reads them can reuse their memory.
        """
        self._spill_file = None  # The file is closed with its last array.
        if view.corpus is not self._corpus or not (columns := self._columns.pop(view.offset, None)):
            return None
        starts, masks, keys, flags = (
            column.open() if isinstance(column, SpilledArray) else column for column in columns
        )
        return Matches(starts, masks, keys=keys, flags=flags)
