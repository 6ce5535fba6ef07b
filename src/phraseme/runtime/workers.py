"""The thread-pool executor for corpus passes. The passes themselves contain no threading code."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from pathlib import Path
from typing import TypeVar

from phraseme.errors import require_positive
from phraseme.runtime.arrays import Array
from phraseme.runtime.processes import ProcessPool
from phraseme.runtime.spill import SpillFile, parse_memory, release_memory_if_needed

Item = TypeVar("Item")
Result = TypeVar("Result")
Total = TypeVar("Total")

# More threads than this mostly wait for the GIL.
MAX_DEFAULT_JOBS = 8
# The threads have this many items to go on with while the consumer merges its largest tables.
LOOKAHEAD = 8
# Bytes. Each thread holds the temporary arrays of one shard.
MEMORY_PER_JOB = 400_000_000
# Bytes. A process also holds its own models and caches.
MEMORY_PER_PROCESS = 1_000_000_000
# Shard sizes count characters.
MIN_SHARD_SIZE = 1_000_000
MAX_SHARD_SIZE = 8_000_000
# The memory budget for each character of a shard that is being processed.
BYTES_PER_CHARACTER = 200


class Workers:
    """Maps a function over items on `jobs` threads, within a limit of `memory` bytes.

    By default there is one thread per core, as far as `memory` allows.
    """

    # Where to write data that other processes must read. None if all work is in this process.
    shared_directory: Path | None = None

    def __init__(self, jobs: int | None = None, memory: str | int | None = None) -> None:
        require_positive(jobs=jobs)
        self.memory = parse_memory(memory)
        self.is_memory_explicit = memory is not None
        max_jobs = min(self.memory // MEMORY_PER_JOB or 1, MAX_DEFAULT_JOBS)
        self.jobs = jobs or min(os.cpu_count() or 1, max_jobs)

    @property
    def shard_size(self) -> int:
        """The number of characters per shard that the memory limit allows."""
        shard_size = self.memory // self.jobs // BYTES_PER_CHARACTER
        return min(max(shard_size, MIN_SHARD_SIZE), MAX_SHARD_SIZE)

    @property
    def max_in_memory_characters(self) -> int:
        """A corpus with more characters than this is stored on disk."""
        return self.memory // 100

    def release_memory_if_needed(self) -> None:
        release_memory_if_needed(self.memory)

    def spill_if_large(self, array: Array) -> Array:
        """Return `array`, or a memory-mapped copy if it takes 1% of the memory limit or more."""
        if array.nbytes < self.memory / 100:
            return array
        return SpillFile().put(array).open()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield results in the order of `items`, reading `jobs + LOOKAHEAD` items ahead."""

        def run_task(item: Item) -> Result:
            self.release_memory_if_needed()
            return function(item)

        items = iter(items)
        first_items = deque(islice(items, min(self.jobs, 2)))
        items = chain(pop_all(first_items), items)
        if len(first_items) < 2:  # One job or one item needs no thread.
            yield from map(run_task, items)
            return
        pool = ThreadPoolExecutor(self.jobs)
        futures: deque[Future[Result]] = deque()
        try:
            for item in items:
                futures.append(pool.submit(run_task, item))
                if len(futures) > self.jobs + LOOKAHEAD:
                    yield futures.popleft().result()
            while futures:
                yield futures.popleft().result()
        finally:
            pool.shutdown(cancel_futures=True)
            self.release_memory_if_needed()

    def map_distributed(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Like `map`, but a subclass may run `function` remotely, where side effects are lost."""
        return self.map(function, items)

    def map_gil_bound(
        self, function: Callable[[Item], Result], items: Iterable[Item], start_seconds: float
    ) -> Iterator[Result]:
        """Like `map_distributed`, but add child processes if the threads wait for the GIL.

        `start_seconds` is an estimate of the time that a process takes to load `function`.
        """
        if self.shared_directory:
            yield from self.map_distributed(function, items)
            return
        process_count = min(self.jobs, self.memory // MEMORY_PER_PROCESS)
        with ProcessPool(function, process_count - 1) as pool:
            pool.start_children_on_contention(start_seconds)
            yield from self.map(pool, items)

    def map_reduce(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        reduce: Callable[[Iterator[Result]], Total],
    ) -> Iterator[Total]:
        """Yield one total per contiguous partition of `items`, in order.

        Results are reduced in the process that computes them. Threads use a single partition.
        """
        yield reduce(self.map(function, items))

    def run_concurrently(
        self, first: Callable[[], Result], second: Callable[[], Total]
    ) -> tuple[Result, Total]:
        """Run `second` on a new thread, and `first`, which may be a corpus pass, on this one."""
        if self.jobs == 1:
            return first(), second()
        with ThreadPoolExecutor(1) as pool:
            future = pool.submit(second)
            return first(), future.result()


def pop_all(items: deque[Item]) -> Iterator[Item]:
    """Yield each item and drop the reference to it, so that its memory can be freed."""
    while items:
        yield items.popleft()


def map_in_processes(
    function: Callable[[Item], Result], items: Iterable[Item], process_count: int
) -> Iterator[Result]:
    """Like `Workers.map`, for work that is known to repay starting `process_count - 1` children."""
    with ProcessPool(function, process_count - 1) as pool:
        pool.start_children()
        yield from Workers(process_count).map(pool, items)
