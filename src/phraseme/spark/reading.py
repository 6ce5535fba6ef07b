"""The first pass on Spark. Tasks open the files, so the text does not pass through the driver."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from phraseme.corpus.options import CorpusReadOptions
from phraseme.errors import PhrasemeError
from phraseme.formats.input_report import InputReport
from phraseme.formats.sources import is_spark_dataframe, is_url, read_batches, resolve_sources
from phraseme.formats.text import STANDARD_INPUT
from phraseme.spark.batches import (
    SerializedBatch,
    TaskBatches,
    concatenate_batches,
    serialize_batches,
)
from phraseme.spark.dataframes import read_dataframe_batches
from phraseme.spark.files import SparkInputFile, group_files, list_files
from phraseme.spark.serialization import serialize_to_file
from phraseme.spark.workers import SparkWorkers
from phraseme.tagging.loading import is_external_tagger


@dataclass(frozen=True)
class SparkReadOptions(CorpusReadOptions):
    """Read options whose workers are Spark tasks. Sources may also be URLs or a DataFrame."""

    def __post_init__(self) -> None:
        if is_external_tagger(self.tagger):
            raise PhrasemeError(
                f"`tagger` cannot be {self.tagger} on Spark. Run `phraseme.tag()` with it first, "
                "and pass the tagged files."
            )
        super().__post_init__()
        object.__setattr__(self, "job_count", 1)  # Each task has one core.

    @cached_property
    def workers(self) -> SparkWorkers:
        return SparkWorkers(self.jobs, self.memory)

    def resolve_sources(self, sources: Any, prefer_text: bool = False) -> Any:
        if is_spark_dataframe(sources):
            return sources
        items = sources if isinstance(sources, list | tuple) else [sources]
        if any(map(is_url, items)):
            return [item if is_url(item) else Path(item) for item in items]
        return resolve_sources(sources, prefer_text)

    def iter_batches(
        self, sources: Iterable[Any], report: InputReport | None = None
    ) -> Iterator[Any]:
        directory = self.workers.shared_directory
        if is_spark_dataframe(sources):
            return read_dataframe_batches(sources, self, self.workers)
        report = report or InputReport()
        if not (isinstance(sources, list) and all(map(_is_readable_by_tasks, sources))):
            # Only the driver has its standard input and its strings.
            batches = read_batches(sources, self, report)
            return (SerializedBatch(serialize_to_file(batch, directory)) for batch in batches)

        def read_group(files: list[SparkInputFile]) -> TaskBatches:
            task_report = InputReport()
            parts = (file.read_parts(self, task_report) for file in files)
            return serialize_batches(parts, self, directory, task_report)

        groups = group_files(list_files(sources, report), self.shard_size)
        return concatenate_batches(self.workers.map_distributed(read_group, groups), report)


def _is_readable_by_tasks(source: object) -> bool:
    return source != STANDARD_INPUT if isinstance(source, Path) else is_url(source)
