"""Write a table as TSV, CSV, JSON Lines or Parquet."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.atomic import write_atomically
from phraseme.options.values import File
from phraseme.runtime.arrays import (
    contains_any_char,
    join_columns,
    join_runs,
    join_to_bytes,
    match_regex,
    to_numpy,
)

ROW_BATCH_SIZE = 50_000
TABLE_SUFFIXES = (".tsv", ".csv", ".jsonl", ".parquet")
# A spreadsheet runs a cell with this prefix as a formula, unless an apostrophe precedes it. A cell
# that already has such apostrophes gets one more, so that reading it back is exact.
FORMULA_PREFIX = r"^('*[=+\-@\t\r])"


def format_column(column: pa.Array) -> pa.Array:
    """Return strings. Variants become `takes place (12); took place (3)`, other lists `12 3`."""
    if pa.types.is_list(column.type):
        items, separator = column.flatten(), " "
        if pa.types.is_struct(items.type):
            items = join_columns(items.field("form"), " (", items.field("count"), ")")
            separator = "; "
        offsets = to_numpy(column.offsets)
        column = join_runs(join_columns(items), offsets - offsets[0], separator)
    return pc.cast(column, pa.string()).fill_null("")


def serialize_delimited(table: pa.Table, delimiter: str) -> Iterator[bytes]:
    """Yield the header and the rows as UTF-8, quoted as in RFC 4180."""

    def format_cells(column: pa.Array) -> pa.Array:
        texts = format_column(column)
        if pa.types.is_integer(column.type) or pa.types.is_floating(column.type):
            return texts
        first_characters = pc.utf8_slice_codeunits(texts, 0, 1).unique()
        if match_regex(first_characters, f"'|{FORMULA_PREFIX}").any():
            texts = pc.replace_substring_regex(texts, FORMULA_PREFIX, r"'\1")
        needs_quotes = contains_any_char(texts, f'"\r\n{delimiter}')
        escaped_texts = pc.replace_substring(texts.filter(needs_quotes), '"', '""')
        quoted_texts = join_columns('"', escaped_texts, '"')
        return pc.replace_with_mask(texts, pa.array(needs_quotes), quoted_texts)

    names = format_cells(pa.array(table.column_names))
    yield join_to_bytes(join_runs(names, np.array([0, len(names)]), delimiter)) + b"\n"
    for batch in table.to_batches(ROW_BATCH_SIZE):
        lines = join_columns(*map(format_cells, batch.columns), separator=delimiter)
        yield join_to_bytes(join_columns(lines, "\n"))


def serialize_json_lines(table: pa.Table) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for batch in table.to_batches(ROW_BATCH_SIZE):
        yield "".join(encode(row) + "\n" for row in batch.to_pylist()).encode()


def check_suffix(path: Path, suffixes: tuple[str, ...] = TABLE_SUFFIXES) -> str:
    """Return the lower-case suffix of `path`, or raise if it is not one of `suffixes`."""
    if path.suffix.lower() not in suffixes:
        raise PhrasemeError(f"{path} does not name a format. End it in {', '.join(suffixes)}.")
    return path.suffix.lower()


def write_bytes(path: Path, chunks: Iterator[bytes], prefix: bytes = b"") -> None:
    """Write `prefix` and `chunks` to `path` atomically."""
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        file.write(prefix)
        file.writelines(chunks)


def write_table(table: pa.Table, path: Path) -> None:
    """Write `table` atomically, in the format that the suffix of `path` names."""
    match check_suffix(path):
        case ".tsv":
            write_bytes(path, serialize_delimited(table, "\t"))
        case ".csv":
            # Without the byte order mark, Excel reads UTF-8 as the local code page.
            write_bytes(path, serialize_delimited(table, ","), prefix="\ufeff".encode())
        case ".jsonl":
            write_bytes(path, serialize_json_lines(table))
        case _:
            import pyarrow.parquet as pq

            with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
                pq.write_table(table, file, write_page_checksum=True, compression="zstd")


def write_output(chunks: Iterator[bytes], output: File | BinaryIO | None) -> str | None:
    """Write `chunks` to the file or stream `output`. If it is None, return them as a string."""
    if output is None:
        return b"".join(chunks).decode()
    if isinstance(output, str | os.PathLike):
        write_bytes(Path(output), chunks)
    else:
        output.writelines(chunks)
    return None
