"""Batches that tasks have read and written to the shared directory. The driver has their paths."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from phraseme.formats.files import DocumentPart, FileReadOptions
from phraseme.formats.input_report import InputReport
from phraseme.formats.sources import PartSource, Passage, read_batches
from phraseme.spark.serialization import deserialize_from_file, serialize_to_file


class TaskBatches(NamedTuple):
    """What one task read. It numbers its documents from 0."""

    paths: list[Path]
    document_count: int
    report: InputReport


@dataclass(frozen=True)
class SerializedBatch(Sequence[Passage]):
    """A batch that is loaded from `path` on access, with corpus-wide document numbers."""

    path: Path
    first_document: int = 0
    # Rows of a DataFrame are named by their corpus-wide number, which no single task knows.
    is_named_by_number: bool = False

    def __len__(self) -> int:
        return len(_load_passages(self))

    def __getitem__(self, index: Any) -> Any:
        return _load_passages(self)[index]

    def __iter__(self) -> Iterator[Passage]:
        return iter(_load_passages(self))


@lru_cache(1)
def _load_passages(batch: SerializedBatch) -> list[Passage]:
    passages = []
    for passage in deserialize_from_file(batch.path):
        document = batch.first_document + passage.document
        name = f"text {document + 1}" if batch.is_named_by_number else passage.name
        passages.append(replace(passage, document=document, name=name))
    return passages


def serialize_batches(
    sources: Iterable[Iterable[DocumentPart]],
    options: FileReadOptions,
    directory: Path,
    report: InputReport,
) -> TaskBatches:
    """Batch the parts of `sources` into files in `directory`. Reading them fills in `report`."""
    document_count = 0

    def count_documents(parts: Iterable[DocumentPart]) -> Iterator[DocumentPart]:
        nonlocal document_count
        previous_name = None
        for part in parts:
            document_count += part.name != previous_name
            previous_name = part.name
            yield part

    batches = read_batches((PartSource(count_documents(parts)) for parts in sources), options)
    paths = [serialize_to_file(batch, directory) for batch in batches]
    return TaskBatches(paths, document_count, report)


def concatenate_batches(
    task_results: Iterable[TaskBatches], report: InputReport, is_named_by_number: bool = False
) -> Iterator[SerializedBatch]:
    """Yield the batches of all tasks in order, and merge the tasks' reports into `report`."""
    first_document = 0
    for paths, document_count, task_report in task_results:
        report.extend(task_report)
        yield from (SerializedBatch(path, first_document, is_named_by_number) for path in paths)
        first_document += document_count
