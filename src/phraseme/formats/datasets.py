"""Reading Parquet and JSON Lines files as Arrow tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.text import get_display_name, get_format_suffix, open_text

DATASET_SUFFIXES = (".parquet", ".jsonl", ".ndjson")
# A table is read in chunks of about this many characters.
CHUNK_CHARACTER_COUNT = 16_000_000
MAX_CHUNK_ROW_COUNT = 50_000
MAX_JSON_BLOCK_SIZE = 1 << 30


def read_dataset(path: Path) -> pa.Table:
    """Read a whole Parquet or JSON Lines file."""
    with _translate_read_errors(path):
        return pa.concat_tables(iter_dataset_chunks(path), promote_options="permissive")


def iter_dataset_chunks(path: Path) -> Iterator[pa.Table]:
    """Yield at least one table. The chunks of a JSON Lines file may differ in their columns."""
    with _translate_read_errors(path):
        if get_format_suffix(path) == ".parquet":
            yield from _iter_parquet_chunks(path)
        else:
            yield from _iter_json_chunks(path)


@contextmanager
def _translate_read_errors(path: Path) -> Iterator[None]:
    name = get_display_name(path)
    try:
        yield
    except FileNotFoundError as error:
        raise PhrasemeError(f"{name} does not exist. Check the path.") from error
    except (OSError, UnicodeError, pa.ArrowException) as error:
        raise PhrasemeError(f"{name} cannot be read ({error}). Export it again.") from error


def _iter_parquet_chunks(path: Path) -> Iterator[pa.Table]:
    from pyarrow.parquet import ParquetFile

    # Arrow cannot open a path that is not UTF-8, so it gets a file object. It gets no
    # `buffer_size`, with which a corrupt page header makes it allocate gigabytes.
    with (
        path.open("rb") as file,
        ParquetFile(file, page_checksum_verification=True, pre_buffer=False) as parquet,
    ):
        metadata = parquet.metadata
        if not metadata.num_rows:
            yield parquet.schema_arrow.empty_table()
        row_groups = map(metadata.row_group, range(metadata.num_row_groups))
        byte_count = sum(row_group.total_byte_size for row_group in row_groups)
        row_count = CHUNK_CHARACTER_COUNT * metadata.num_rows // (byte_count or 1) + 1
        for batch in parquet.iter_batches(min(row_count, MAX_CHUNK_ROW_COUNT), use_threads=False):
            batch.validate(full=True)
            yield pa.table(batch)


def iter_line_chunks(path: Path, encoding: str | None) -> Iterator[str]:
    """Yield a text file in chunks of whole lines."""
    with open_text(path, encoding) as file:
        while chunk := file.read(CHUNK_CHARACTER_COUNT) + file.readline():
            yield chunk


def _iter_json_chunks(path: Path) -> Iterator[pa.Table]:
    is_empty = True
    for chunk in iter_line_chunks(path, None):
        if not chunk.isspace():
            is_empty = False
            yield _parse_json_lines(chunk.encode())
    if is_empty:
        yield pa.table({})


def _parse_json_lines(data: bytes) -> pa.Table:
    from pyarrow import json

    read_options = json.ReadOptions(block_size=min(len(data) + 1, MAX_JSON_BLOCK_SIZE))
    table = json.read_json(pa.BufferReader(data), read_options)
    # Arrow infers a timestamp column if all its strings parse as times, which may be true of only
    # some chunks. Such columns are read again as strings.
    timestamp_names = [field.name for field in table.schema if pa.types.is_timestamp(field.type)]
    if not timestamp_names:
        return table
    string_schema = pa.schema(dict.fromkeys(timestamp_names, pa.string()))
    parse_options = json.ParseOptions(explicit_schema=string_schema)
    reparsed = json.read_json(pa.BufferReader(data), read_options, parse_options)
    return reparsed.select(table.column_names)
