"""A Spark DataFrame as a corpus, with one document per row."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql.types import StructType

from phraseme.errors import PhrasemeError
from phraseme.formats.documents.columns import TEXT_COLUMN_NAMES, format_row_metadata
from phraseme.formats.files import DocumentPart, FileReadOptions, normalize_line_breaks
from phraseme.formats.input_report import InputReport
from phraseme.spark.batches import (
    SerializedBatch,
    TaskBatches,
    concatenate_batches,
    serialize_batches,
)
from phraseme.spark.serialization import serialize_to_file
from phraseme.spark.workers import SparkWorkers, run_task

ANNOTATION_COLUMN = "expressions"
ANNOTATION_COLUMN_TYPE = (
    "array<struct<expression:string,category:string,score:double,spans:array<array<long>>>>"
)
ANNOTATION_ARROW_TYPE = pa.list_(
    pa.struct(
        {
            "expression": pa.string(),
            "category": pa.string(),
            "score": pa.float64(),
            "spans": pa.list_(pa.list_(pa.int64())),
        }
    )
)
SAMPLE_ROW_COUNT = 1000
SAMPLE_CHARACTERS_PER_ROW = 2000


def select_text_column(frame: Any, text_column: str | None) -> str:
    """Return the string column called `text_column` in any case, or the one clear default."""
    string_columns: list[str] = [name for name, dtype in frame.dtypes if dtype == "string"]
    accepted_names = {text_column.lower()} if text_column else TEXT_COLUMN_NAMES
    matches = [name for name in string_columns if name.lower() in accepted_names]
    if not (matches or text_column):
        matches = string_columns
    if len(matches) != 1:
        raise PhrasemeError(
            f"Set `text_column` to one of the DataFrame's string columns: {string_columns}."
        )
    return matches[0]


def sample_dataframe_text(frame: Any, column: str) -> str:
    """Return the start of the first rows' texts, for language detection."""
    prefixes = frame.select(frame[column].substr(1, SAMPLE_CHARACTERS_PER_ROW)).dropna()
    return " ".join(row[0] for row in prefixes.take(SAMPLE_ROW_COUNT))


def read_dataframe_batches(
    frame: Any, options: FileReadOptions, workers: SparkWorkers
) -> Iterator[SerializedBatch]:
    """Have each partition write its rows as batches. The other columns become metadata."""
    column = select_text_column(frame, options.text_column)
    metadata_columns = [name for name in frame.columns if name != column]
    directory = workers.shared_directory

    def iter_documents(chunks: Iterable[pa.RecordBatch]) -> Iterator[list[DocumentPart]]:
        for chunk in chunks:
            row_metadata = format_row_metadata(pa.table(chunk), metadata_columns)
            for text, metadata in zip(chunk[column].to_pylist(), row_metadata, strict=True):
                yield [DocumentPart("a row", normalize_line_breaks(text or "", options), metadata)]

    def serialize_partition(chunks: Iterable[pa.RecordBatch]) -> TaskBatches:
        return serialize_batches(iter_documents(chunks), options, directory, InputReport())

    function_path = serialize_to_file(serialize_partition, directory)

    def run_partition(chunks: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        outcome = pickle.dumps(run_task(function_path, chunks))
        yield pa.record_batch({"part": [TaskContext.get().partitionId()], "outcome": [outcome]})

    rows = sorted(frame.mapInArrow(run_partition, "part long, outcome binary").collect())
    results = workers.load_results(pickle.loads(row.outcome) for row in rows)
    return concatenate_batches(results, InputReport(), is_named_by_number=True)


def add_annotation_column(
    frame: Any, column: str, annotate: Callable[[list[str]], Iterable[Any]]
) -> Any:
    """Add the expressions that `annotate` finds in `column`. The transformation is lazy."""
    if ANNOTATION_COLUMN in map(str.lower, frame.columns):
        raise PhrasemeError(f"The DataFrame already has a column {ANNOTATION_COLUMN!r}. Rename it.")

    def annotate_partition(chunks: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for chunk in chunks:
            annotations = annotate(chunk[column].fill_null("").to_pylist())
            values = [annotation[ANNOTATION_COLUMN] for annotation in annotations]
            yield chunk.append_column(ANNOTATION_COLUMN, pa.array(values, ANNOTATION_ARROW_TYPE))

    added_schema = StructType.fromDDL(f"{ANNOTATION_COLUMN} {ANNOTATION_COLUMN_TYPE}")
    return frame.mapInArrow(annotate_partition, StructType([*frame.schema, *added_schema]))
