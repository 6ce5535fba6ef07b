"""Reading JSON Lines and Parquet of any shape as tables of scalar columns, for use as a corpus.

A nested field is named by its path, as in `meta.source`. The strings of a list are joined.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import accumulate, chain, pairwise, repeat
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.datasets import MAX_JSON_BLOCK_SIZE, iter_dataset_chunks, iter_line_chunks
from phraseme.formats.text import get_display_name, get_format_suffix

# Deeper fields, and the rarest keys of objects that have more, are not read.
MAX_DEPTH = 8
MAX_KEY_COUNT = 200
# The column of a line that is not an object.
DEFAULT_KEY = "text"
NON_SPACE_PATTERN = re.compile(r"\S")

Column: TypeAlias = tuple[str, pa.Array | pa.ChunkedArray]


def iter_flat_chunks(
    path: Path, encoding: str | None, is_text_column: Callable[[str], bool]
) -> Iterator[pa.Table]:
    """Yield the rows of a dataset. Its chunks may differ in their columns.

    Lists, which may be long, are read only if no top-level string column `is_text_column`.
    """

    def build_table(flatten: Callable[[bool], list[Column]], row_count: int) -> pa.Table:
        columns = flatten(False)
        if not any(is_text_column(name) and is_text(values) for name, values in columns):
            columns = flatten(True)
        return pa.table(dict(columns) or {DEFAULT_KEY: pa.nulls(row_count)})

    if get_format_suffix(path) == ".parquet":
        for table in iter_dataset_chunks(path):
            yield build_table(partial(_flatten_table, table), len(table))
        return
    line_number = 1
    for chunk in iter_line_chunks(path, encoding):
        if (uniform_table := _parse_uniform_lines(chunk)) is not None:
            yield build_table(partial(_flatten_table, uniform_table), len(uniform_table))
        else:
            values = _decode_json_lines(chunk, path, line_number)
            records = [item if isinstance(item, dict) else {DEFAULT_KEY: item} for item in values]
            yield build_table(partial(_flatten_records, records), len(records))
        line_number += chunk.count("\n")


def _parse_uniform_lines(chunk: str) -> pa.Table | None:
    """Parse lines that fit the first line's schema with Arrow, which is twice as fast."""
    from pyarrow.json import ParseOptions, ReadOptions, read_json

    data = chunk.encode()
    with suppress(msgspec.DecodeError, OverflowError, RecursionError, pa.ArrowException):
        first_record = msgspec.json.decode(data[: data.find(b"\n") + 1 or None], type=dict)
        schema = pa.schema(pa.scalar(first_record).type)
        read_options = ReadOptions(block_size=min(len(data) + 1, MAX_JSON_BLOCK_SIZE))
        parse_options = ParseOptions(explicit_schema=schema, unexpected_field_behavior="error")
        return read_json(pa.BufferReader(data), read_options, parse_options) if schema else None
    return None


def _decode_json_lines(chunk: str, path: Path, first_line_number: int) -> list[Any]:
    try:
        return msgspec.json.Decoder().decode_lines(chunk)
    except (msgspec.DecodeError, RecursionError):
        pass
    # The slower standard parser accepts NaN, lone surrogates and raw control characters.
    decoder, values, position = json.JSONDecoder(strict=False), [], 0
    while match := NON_SPACE_PATTERN.search(chunk, position):
        try:
            value, position = decoder.raw_decode(chunk, match.start())
        except (ValueError, RecursionError) as error:
            line_number = first_line_number + chunk.count("\n", 0, match.start())
            problem = "is nested too deeply" if isinstance(error, RecursionError) else "is not JSON"
            raise PhrasemeError(
                f"{get_display_name(path)}:{line_number} {problem}. Correct or delete that line."
            ) from error
        values.append(value)
    return values


def is_text(values: pa.Array | pa.ChunkedArray) -> bool:
    """Whether a column of `iter_flat_chunks` has strings, and not just formatted numbers."""
    return bool(pa.types.is_large_string(values.type))


def _flatten_table(table: pa.Table, with_lists: bool) -> list[Column]:
    while any(pa.types.is_struct(field.type) for field in table.schema):
        table = table.flatten()
    columns: list[Column] = []
    for name, values in zip(table.column_names, table.columns, strict=True):
        type_name = str(values.type)
        if isinstance(values.type, pa.BaseExtensionType) or pa.types.is_nested(values.type):
            is_uuid = "uuid" in type_name and not pa.types.is_nested(values.type)
            if is_uuid or (with_lists and "string" in type_name):
                columns += _flatten_values(name, values.to_pylist(), with_lists, 1)
        elif "string" in type_name or (with_lists and "binary" in type_name):
            # Some writers store text as binary. Other binary values are not valid UTF-8.
            with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
                columns.append((name, pc.cast(values, pa.large_string())))
        elif pa.types.is_float64(values.type):
            columns.append((name, pc.if_else(pc.is_nan(values), None, values)))
        elif "binary" not in type_name:
            columns.append((name, values))
    return columns


def _flatten_records(
    records: list[dict[Any, Any]], with_lists: bool, prefix: str = "", depth: int = 0
) -> list[Column]:
    keys = list(dict.fromkeys(chain.from_iterable(records)))
    if len(keys) > MAX_KEY_COUNT:
        keys = [key for key, _ in Counter(chain.from_iterable(records)).most_common(MAX_KEY_COUNT)]
    columns: list[Column] = []
    for key in keys:
        values = list(map(dict.get, records, repeat(key)))
        columns += _flatten_values(_replace_surrogates(f"{prefix}{key}"), values, with_lists, depth)
    return columns


def _flatten_values(name: str, values: list[Any], with_lists: bool, depth: int) -> list[Column]:
    """Return the columns for the `values` of one field, each with a row per value."""
    types = set(map(type, values)) - {type(None)}
    if types in ({str}, {int}, {float}, {int, float}, {bool}):
        with suppress(UnicodeError, OverflowError, pa.ArrowInvalid):
            arrow_type = pa.large_string() if str in types else None
            return [(name, pa.array(values, arrow_type, from_pandas=float in types))]  # NaN is null
    columns: list[Column] = []
    if depth < MAX_DEPTH and dict in types:
        records = [value if isinstance(value, dict) else {} for value in values]
        columns += _flatten_records(records, with_lists, f"{name}.", depth + 1)
    texts = list(map(_format_scalar, values))
    has_text = str in types
    # A list is joined even without `with_lists` if other rows have a string in its place.
    if depth < MAX_DEPTH and list in types and (with_lists or has_text):
        for list_name, joined in _flatten_lists(name, values, depth + 1):
            if list_name == name:
                texts = [text or other for text, other in zip(texts, joined, strict=True)]
                has_text = True
            else:
                columns.append((list_name, pa.array(joined, pa.large_string())))
    if has_text or not types <= {dict, list}:
        # Only `large_string` marks a column as text, which one of numbers is not.
        columns.append((name, pa.array(texts, pa.large_string() if has_text else pa.string())))
    return columns


def _flatten_lists(name: str, values: list[Any], depth: int) -> Iterator[tuple[str, list[str]]]:
    """Yield each string field of the lists among `values`, with one joined text per row."""
    lists = [value if isinstance(value, list) else [] for value in values]
    # Arrow gives a map as a list of pairs.
    lists = [[dict(items)] if items and isinstance(items[0], tuple) else items for items in lists]
    elements = list(chain.from_iterable(lists))
    offsets = list(accumulate(map(len, lists), initial=0))
    for field_name, column in _flatten_values(name, elements, True, depth):
        if is_text(column):
            strings = column.to_pylist()
            rows = (list(filter(None, strings[start:end])) for start, end in pairwise(offsets))
            yield field_name, list(map(_join_strings, rows))


def _join_strings(strings: list[str]) -> str:
    """Join paragraphs by blank lines, and tokens by spaces."""
    return ("\n\n" if any(" " in string.strip() for string in strings) else " ").join(strings)


def _format_scalar(value: object) -> str | None:
    """Return a value as text. A container and NaN, which marks a missing value, have none."""
    if isinstance(value, dict | list | bytes | None) or value != value:
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return _replace_surrogates(str(value))


def _replace_surrogates(text: str) -> str:
    return text.encode(errors="replace").decode()
