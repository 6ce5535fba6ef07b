"""Workers that run the passes over a corpus as Spark tasks."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from phraseme.corpus.cache_directory import CacheDirectory
from phraseme.corpus.store import StoredShards
from phraseme.errors import PhrasemeError
from phraseme.runtime.workers import Item, Result, Total, Workers
from phraseme.spark.serialization import deserialize_from_file, serialize_to_file
from phraseme.spark.session import get_spark_context

# With several tasks per core, a slow or failed task causes little delay.
TASKS_PER_CORE = 2


class SparkWorkers(Workers):
    """Functions and results travel as files in `shared_directory`; Spark carries only paths."""

    shared_directory: Path

    def __init__(self, jobs: int | None = None, memory: str | int | None = None) -> None:
        super().__init__(jobs, memory)
        self._cache_directory = CacheDirectory()
        self.shared_directory = self._cache_directory.path

    def __getstate__(self) -> dict[str, Any]:
        """Only the driver's instance owns the directory, and deletes it."""
        return {**vars(self), "_cache_directory": None}

    @property
    def max_in_memory_characters(self) -> int:
        """Every corpus is stored on disk, where the tasks can read it."""
        return -1

    @property
    def task_count(self) -> int:
        """The number of tasks that `map_reduce` divides its items into."""
        return int(TASKS_PER_CORE * get_spark_context(self.jobs).defaultParallelism)

    def run_concurrently(
        self, first: Callable[[], Result], second: Callable[[], Total]
    ) -> tuple[Result, Total]:
        """Run sequentially, because no object may change while a task's function is pickled."""
        return first(), second()

    def map_distributed(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        if isinstance(items, StoredShards):
            shards = items
            return self.map_distributed(lambda index: function(shards[index]), range(len(shards)))
        item_list = list(items)
        function_path = serialize_to_file(function, self.shared_directory)
        tasks = get_spark_context(self.jobs).parallelize(item_list, len(item_list) or 1)
        outcomes = tasks.map(partial(run_task, function_path)).collect()
        function_path.unlink()
        return self.load_results(outcomes)

    def map_reduce(
        self,
        function: Callable[[Item], Result],
        items: Sequence[Item],
        combine: Callable[[Iterator[Result]], Total],
    ) -> Iterator[Total]:
        chunk_size = math.ceil(len(items) / self.task_count) or 1
        starts = range(0, len(items) or 1, chunk_size)
        chunks = [items[start : start + chunk_size] for start in starts]
        return self.map_distributed(lambda chunk: combine(map(function, chunk)), chunks)

    def load_results(self, outcomes: Iterable[Path | PhrasemeError]) -> Iterator[Any]:
        """Yield the result of each task, loading one at a time, or raise its error."""
        for outcome in outcomes:
            if isinstance(outcome, PhrasemeError):
                raise outcome
            result = deserialize_from_file(outcome)
            outcome.unlink()
            yield result


_load_function = lru_cache(1)(deserialize_from_file)


def run_task(function_path: Path, item: object) -> Path | PhrasemeError:
    """Apply the serialized function to `item`, and return the path of its serialized result.

    A `PhrasemeError` is returned, since Spark would retry the task and then wrap the message in a
    Java stack trace.
    """
    try:
        return serialize_to_file(_load_function(function_path)(item), function_path.parent)
    except PhrasemeError as error:
        return error
