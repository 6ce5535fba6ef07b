"""Reading a table as a corpus: one column holds the text, and the others are metadata."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.datasets import CHUNK_CHARACTER_COUNT, DATASET_SUFFIXES
from phraseme.formats.flattening import is_text, iter_flat_chunks
from phraseme.formats.sheets import (
    MAX_HEADER_ROW,
    Row,
    Sheet,
    build_table_below_header,
    check_row_widths,
    find_header,
    iter_sheets,
    normalize_header,
)
from phraseme.formats.text import NotTextError, get_format_suffix
from phraseme.runtime.arrays import join_columns, replace_control_chars

TEXT_COLUMN_NAMES = {"text", "texte", "content", "body", "sentence", "טקסט"}
# A column is the text column if it has this many times the words of any other.
MIN_WORD_COUNT_RATIO = 4
MAX_METADATA_VALUE_LENGTH = 100
MAX_WORDS_IN_HEADER_CELL = 3
STRING_OVERHEAD_BYTES = 50


class TextColumnError(NotTextError):
    """A table in which the text column is missing or ambiguous."""


def read_table_texts(
    path: Path, name: str, text_column: str | None, encoding: str | None, notices: list[str]
) -> Iterator[tuple[str, str]]:
    """Yield the text of each row of every sheet, and its other cells as `field=value` lines.

    A sheet without a text column, such as a cover sheet, is named in `notices`, provided that
    another sheet has one.
    """
    if get_format_suffix(path) in DATASET_SUFFIXES:
        names = {normalize_header(text_column)} if text_column else TEXT_COLUMN_NAMES
        chunks = iter_flat_chunks(path, encoding, lambda header: normalize_header(header) in names)
        yield from _extract_texts(chunks, name, text_column, is_text)
        return
    errors, has_rows = [], False
    for sheet in iter_sheets(path, encoding):
        sheet_name = f"{name} (sheet {sheet.name!r})" if sheet.name else name
        try:
            tables = _iter_sheet_chunks(sheet, sheet_name, text_column)
            for row in _extract_texts(tables, sheet_name, text_column, lambda _: True):
                has_rows = True
                yield row
        except TextColumnError as error:
            errors.append(error)
    if errors and not has_rows:
        raise errors[0]
    notices += [f"Skipped: {error}" for error in errors]


def _extract_texts(
    tables: Iterable[pa.Table],
    name: str,
    text_column: str | None,
    may_be_text: Callable[[pa.ChunkedArray], bool],
) -> Iterator[tuple[str, str]]:
    """Read the chunks of one table. The text column is selected from the first that has rows."""
    selected = None
    for table in filter(len, tables):
        headers = {normalize_header(header): header for header in table.column_names}
        if selected is None:
            string_columns = {
                key: table[header] for key, header in headers.items() if may_be_text(table[header])
            }
            selected = _select_text_column(string_columns, text_column, name)
        metadata_headers = [
            header for header in table.column_names if normalize_header(header) != selected
        ]
        texts = [""] * len(table)
        if selected in headers:
            texts = pc.cast(table[headers[selected]], pa.large_string()).fill_null("").to_pylist()
        yield from zip(texts, format_row_metadata(table, metadata_headers), strict=True)


def _select_text_column(
    columns: dict[str, pa.ChunkedArray], text_column: str | None, name: str
) -> str:
    if not text_column and {"expression", "lemmas"} <= columns.keys():
        raise TextColumnError(f"{name} is a lexicon, not a corpus.")
    selected = normalize_header(text_column) if text_column else _infer_text_column(columns)
    if selected is None or selected not in columns:
        problem = f"no text column {text_column!r}" if text_column else "no clear text column"
        raise TextColumnError(
            f"{name} has {problem}. Set `text_column` to one of: {', '.join(columns)[:200]}."
        )
    return selected


def _infer_text_column(columns: dict[str, pa.ChunkedArray]) -> str | None:
    """Return the column with the most words, if it leads clearly or alone has a usual name."""
    if TEXT_COLUMN_NAMES & columns.keys():  # Nested fields, such as tokens, are then metadata.
        columns = {name: values for name, values in columns.items() if "." not in name}
    space_counts = {
        name: pc.sum(pc.count_substring(values, " ")).as_py() or 0
        for name, values in columns.items()
    }
    ranked = sorted(space_counts, key=space_counts.__getitem__, reverse=True)
    if len(ranked) < 2:
        return next(iter(ranked), None)
    first, second = ranked[:2]
    usual_names = [name for name in columns if name.rpartition(".")[2] in TEXT_COLUMN_NAMES]
    has_only_usual_name = usual_names == [first]
    has_clear_lead = space_counts[first] > MIN_WORD_COUNT_RATIO * space_counts[second]
    return first if has_only_usual_name or has_clear_lead else None


def format_row_metadata(table: pa.Table, headers: list[str]) -> list[str]:
    """Return each row's scalar values in the columns `headers`, as `field=value` lines."""
    lines = [pa.repeat("", len(table))]
    for header, values in zip(table.column_names, table.columns, strict=True):
        is_scalar = not (pa.types.is_nested(values.type) or "binary" in str(values.type))
        if header in headers and is_scalar:
            cells = pc.cast(values, pa.string()).fill_null("").combine_chunks()
            cells = pc.utf8_slice_codeunits(cells, 0, MAX_METADATA_VALUE_LENGTH)
            lines.append(join_columns(f"{header}=", replace_control_chars(cells), "\n"))
    return list(join_columns(*lines).to_pylist())


def _iter_sheet_chunks(sheet: Sheet, name: str, text_column: str | None) -> Iterator[pa.Table]:
    """Yield the rows below the header, as tables of bounded size."""
    rows = _read_chunk(sheet.rows)
    header, body_start = _locate_header(rows, text_column)
    rows = rows[body_start:]
    while rows:
        table = build_table_below_header([header, *rows], 0)
        if not sheet.name:  # Only in a delimited file can a cell be split by missing quotes.
            check_row_widths(header, rows, name)
            columns = dict(zip(table.column_names, table.columns, strict=True))
            text_column = _select_text_column(columns, text_column, name)
            _check_short_rows(rows, list(map(normalize_header, header)).index(text_column), name)
        yield table
        rows = _read_chunk(sheet.rows)


def _check_short_rows(rows: list[Row], text_index: int, name: str) -> None:
    """Raise at a row that has several words but ends before the text column."""
    for row in rows:
        if len(row) <= text_index and any(" " in cell for cell in row):
            raise PhrasemeError(
                f"{name} has no cell for the text column in row {row.number}. Put quotation marks "
                "around a cell that contains a line break."
            )


def _read_chunk(rows: Iterator[Row]) -> list[Row]:
    chunk, size = [], 0
    while size < CHUNK_CHARACTER_COUNT and (row := next(rows, None)):
        chunk.append(row)
        size += sum(map(len, row)) + STRING_OVERHEAD_BYTES * len(row)
    return chunk


def _locate_header(rows: list[Row], text_column: str | None) -> tuple[list[str], int]:
    """Return the column names and the index of the first data row.

    Without a header, the columns are named by their 1-based numbers.
    """
    names = {normalize_header(text_column)} if text_column else TEXT_COLUMN_NAMES
    header_index = find_header(rows, names)
    if header_index is not None:
        return rows[header_index], header_index + 1
    if not rows:
        return [], 0
    # Title rows have a single non-empty cell.
    cell_counts = (sum(map(bool, row)) for row in rows[:MAX_HEADER_ROW])
    first = next((index for index, count in enumerate(cell_counts) if count > 1), 0)
    [(usual_width, _)] = Counter(map(len, rows[first:])).most_common(1)
    numbers = [str(number) for number in range(1, usual_width + 1)]
    is_header = all(len(cell.split()) <= MAX_WORDS_IN_HEADER_CELL for cell in rows[first])
    if is_header and text_column not in numbers:
        return rows[first], first + 1
    return numbers, first
