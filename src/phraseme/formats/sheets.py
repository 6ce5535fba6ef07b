"""Read rows of text from workbooks, delimited files and plain lists."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.text import get_display_name, get_format_suffix, open_text
from phraseme.formats.workbooks import (
    METADATA_SHEET,
    WORKBOOK_SUFFIXES,
    iter_cell_rows,
    open_workbook,
)

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
# Title rows above a header count towards this limit.
MAX_HEADER_ROW = 20
MAX_ROW_LENGTH = 200_000_000
# The delimiter is detected from at most this many lines and characters.
SAMPLE_LINE_COUNT, SAMPLE_LENGTH = 1000, 1_000_000
# Comments, and Excel's `sep=;` directive. A header such as `#,term` is not a comment.
PREAMBLE = re.compile(r"#[^\t;,]*$|# |\"?sep=.\"?\s*$")
QUOTED_CELL = re.compile(r'(?<![^\t;,\r\n])"(?:[^"]+|"")*+(?:"|$)')

Rows = list[list[str]]
NumberedLine = tuple[int, str]

csv.field_size_limit(MAX_ROW_LENGTH)


class Row(list[str]):
    """The stripped cells of a row that is not empty."""

    __slots__ = ("number",)
    number: int  # 1-based: the row of a sheet, or the line on which a text file's row starts


class Sheet(NamedTuple):
    """A sheet of a workbook. A text file is one sheet, whose name is empty."""

    name: str
    rows: Iterator[Row]


def iter_sheets(
    path: Path, encoding: str | None = None, max_row_length: int = MAX_ROW_LENGTH
) -> Iterator[Sheet]:
    """Yield every sheet except phraseme's metadata sheet. Rows of a text file are not padded."""
    if get_format_suffix(path) not in WORKBOOK_SUFFIXES:
        yield Sheet("", _build_rows(_iter_text_rows(path, encoding, max_row_length)))
        return
    with open_workbook(path) as workbook:
        for name in workbook.sheet_names:
            if name != METADATA_SHEET:
                yield Sheet(name, _build_rows(enumerate(iter_cell_rows(workbook, name), 1)))


def read_rows(path: Path) -> Rows:
    """Return the rows of a text file, or of the first sheet that has any."""
    sheets: Iterator[Rows] = (list(sheet.rows) for sheet in iter_sheets(path))
    return next(filter(None, sheets), [])


def _build_rows(numbered_cells: Iterable[tuple[int, list[str]]]) -> Iterator[Row]:
    for number, cells in numbered_cells:
        if any(cells) and any(row := Row(map(str.strip, cells))):
            row.number = number
            yield row


def iter_lines(path: Path, encoding: str | None, max_length: int) -> Iterator[NumberedLine]:
    """Yield each line with its 1-based number. Raise at one longer than `max_length`."""
    with open_text(path, encoding) as file:
        for number, line in enumerate(iter(lambda: file.readline(max_length + 1), ""), 1):
            if len(line) > max_length:
                raise PhrasemeError(
                    f"{get_display_name(path)}:{number} is longer than the limit of "
                    f"{max_length:,} characters for a line. Split it."
                )
            yield number, line


def _iter_text_rows(
    path: Path, encoding: str | None, max_length: int
) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and cells of each row of a delimited file or a plain list."""

    def iter_body_lines() -> Iterator[NumberedLine]:
        lines = iter_lines(path, encoding, max_length)
        for number, line in lines:
            if not PREAMBLE.match(line):
                yield number, line
                yield from lines

    # A pipe can be read only once.
    open_lines: Callable[[], Iterator[NumberedLine]] = (
        iter_body_lines if path.is_file() else list(iter_body_lines()).__iter__
    )
    sample, name = _sample_lines(open_lines()), get_display_name(path)
    is_table = get_format_suffix(path) in DELIMITED_SUFFIXES
    delimiter = _detect_delimiter(sample, is_table)
    is_quoted = is_table or any(line.startswith('"') for line in sample)
    if is_quoted and (delimiter == "\t" or not is_table):
        try:
            deque(_parse_quoted_rows(open_lines(), delimiter, name), maxlen=0)
        except _MisplacedQuoteError:
            is_quoted = False  # Most programs that write TSV quote nothing.
    if is_quoted:
        yield from _parse_quoted_rows(open_lines(), delimiter, name)
        return
    for number, line in open_lines():
        if is_table or not line.startswith("# "):
            yield number, line.rstrip("\r\n").split(delimiter)


def _sample_lines(lines: Iterator[NumberedLine]) -> list[str]:
    sample: list[str] = []
    length = 0
    for _, line in lines:
        sample.append(line[:SAMPLE_LENGTH])
        length += len(line)
        if len(sample) == SAMPLE_LINE_COUNT or length > SAMPLE_LENGTH:
            break
    return sample


def _detect_delimiter(sample: list[str], is_table: bool) -> str:
    """Return the delimiter that occurs equally often in most lines, or else a tab."""
    # A quoted cell may contain delimiters and line breaks.
    unquoted_text = QUOTED_CELL.sub("x", "".join(sample))
    lines = [line for line in re.split(r"[\r\n]+", unquoted_text)[:200] if line.strip()]

    def count_regular_lines(delimiter: str) -> int:
        line_counts = Counter(filter(None, (line.count(delimiter) for line in lines)))
        return max(line_counts.values(), default=0)

    # In a plain list a comma may be part of an entry: "first come, first served".
    delimiter = max("\t;," if is_table else "\t;", key=count_regular_lines)
    return delimiter if 2 * count_regular_lines(delimiter) > len(lines) else "\t"


class _MisplacedQuoteError(PhrasemeError):
    """A quotation mark that makes a delimited file invalid."""


def _parse_quoted_rows(
    lines: Iterator[NumberedLine], delimiter: str, name: str
) -> Iterator[tuple[int, list[str]]]:
    row_start = 0

    def iter_texts() -> Iterator[str]:
        nonlocal row_start
        for number, line in lines:
            row_start = row_start or number
            yield line

    try:
        for cells in csv.reader(iter_texts(), delimiter=delimiter, strict=True):
            yield row_start, cells
            row_start = 0
    except csv.Error as error:
        raise _MisplacedQuoteError(
            f"{name} has a misplaced quotation mark in row {row_start} ({error}). Close the "
            "quoted cell, and double each quotation mark inside it."
        ) from error


def check_row_widths(header: Sequence[str], rows: Iterable[Row], name: str) -> None:
    """Raise at the first row that has a value beyond the last column of `header`."""
    width = len(header)
    for row in rows:
        if len(row) > width and any(row[width:]):
            raise PhrasemeError(
                f"{name} has {len(row)} cells in row {row.number}, but its header has {width}. "
                "Put quotation marks around a cell that contains the delimiter."
            )


def normalize_header(cell: str) -> str:
    """Return a header as a column name: "Word counts" becomes "word_counts"."""
    return re.sub(r"[\s-]+", "_", cell.strip().lower())


def find_header(rows: Sequence[list[str]], names: Collection[str]) -> int | None:
    """Return the index of the first row that has one of `names` and is not a title."""
    width = max((sum(map(bool, row)) for row in rows[:MAX_HEADER_ROW]), default=0)
    for index, row in enumerate(rows[:MAX_HEADER_ROW]):
        is_title = width > 1 and sum(map(bool, row)) == 1
        if not is_title and any(normalize_header(cell) in names for cell in row):
            return index
    return None


def build_string_column(rows: Sequence[list[str]], index: int) -> pa.Array:
    """Return the cell at `index` of each row, or "" where the row is too short."""
    return pa.array([row[index] if index < len(row) else "" for row in rows], pa.string())


def build_table_below_header(rows: Sequence[list[str]], header_index: int) -> pa.Table:
    """Return the rows below the header as string columns. Unnamed columns are dropped."""
    column_indexes: dict[str, int] = {}
    for index, cell in enumerate(rows[header_index]):
        if cell:
            column_indexes.setdefault(normalize_header(cell), index)
    body = rows[header_index + 1 :]
    return pa.table({name: build_string_column(body, i) for name, i in column_indexes.items()})
