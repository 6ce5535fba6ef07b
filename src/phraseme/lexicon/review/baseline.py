"""The column `baseline` of an export: checksums of each row's values at the time of export.

It travels with its row, so an import can tell edited cells from stale ones after any sorting,
filtering or deletion. It holds checksums, not values, so that a note deleted from a sheet is gone.

A baseline is `r`, the store's revision, and for each non-empty cell `-`, 4 hexadecimal digits for
the column name and 8 for the value: `r12-3f0a5c1e9b77-...`.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from functools import cache, partial
from typing import NamedTuple

import pyarrow as pa

from phraseme.formats.lexicons.columns import get_string_column
from phraseme.formats.lexicons.long_cells import MAX_CELL_LENGTH, split_long_text
from phraseme.formats.sheets import normalize_header
from phraseme.runtime.arrays import join_columns, map_distinct

BASELINE_PATTERN = re.compile(r"r(\d+)((?:-[0-9a-f]{12})+)")
# Spreadsheets differ in line breaks, and trim or drop whitespace and control characters.
LINE_BREAK = re.compile(r"[^\S\r\n]*(?:\r\n?|\n)[^\S\r\n]*")
SPACE_RUN = re.compile(r"[^\S\n]+")
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f]")
NUMBER = re.compile(r"[+-]?\d*\.?\d+(?:[eE][+-]?\d+)?")
# A spreadsheet that opens a CSV file turns "1/2" or "11 September" into a date in its own format.
YEARLESS_DATE = re.compile(r"\d\d?[-/.]\d\d?|\d\d? [^\W\d]{3,9}|[^\W\d]{3,9} \d\d?")
FORMATTED_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?-[^\W\d]{3,5}|[^\W\d]{3,5}-\d\d")
ANY_DATE = "\ufffcdate"


class Baseline(NamedTuple):
    """One row's parsed baseline."""

    revision: str
    checksums: str

    def has_value(self, column: str, value: str) -> bool:
        """Return whether the row's cell in `column` had `value` when it was exported."""
        if not (checksum := hash_cell(column, value)):
            return _hash_column_name(column) not in self.checksums
        return checksum in self.checksums or (
            bool(FORMATTED_DATE.fullmatch(value)) and hash_cell(column, ANY_DATE) in self.checksums
        )

    def list_checksums(self, column: str) -> list[str]:
        """Return the results of `hash_cell` that match the exported cell in `column`."""
        return re.findall(_hash_column_name(column) + ".{8}", self.checksums)


def parse_baseline(text: str) -> Baseline | None:
    """Return None for a cell that is empty or is not a baseline."""
    match = BASELINE_PATTERN.fullmatch(text)
    return Baseline(match[1], match[2]) if match else None


def compute_baselines(table: pa.Table, columns: Iterable[str], revision: int) -> pa.Array:
    """Return the baseline of each row of `table`, over the named `columns`."""
    checksums = [
        map_distinct(partial(_hash_cell_spellings, name), get_string_column(table, name))
        for name in columns
    ]
    return join_columns(f"r{revision}", *checksums)


def normalize_cell(value: str) -> str:
    """Return `value` without the differences that saving it in a spreadsheet may introduce."""
    if not value.isprintable() or "  " in value:
        value = SPACE_RUN.sub(" ", LINE_BREAK.sub("\n", CONTROL_CHARACTER.sub("", value)))
    value = unicodedata.normalize("NFC", value.strip())
    return value.lower() if value.lower() in ("true", "false") else value


def hash_cell(column: str, value: str) -> str:
    """Return a cell's checksum with its leading hyphen, or "" for an empty cell."""
    text = normalize_cell(value)
    return text and f"{_hash_column_name(column)}{zlib.crc32(text.encode()):08x}"


def is_lossy_copy(cell: str, original: str) -> bool:
    """Return whether a spreadsheet may have turned `original` into `cell` without an edit."""
    return Baseline("", _hash_cell_spellings("", original)).has_value("", cell)


def _hash_cell_spellings(column: str, value: str) -> str:
    spellings = [value, *_iter_lossy_spellings(value.strip())]
    return "".join(dict.fromkeys(hash_cell(column, spelling) for spelling in spellings))


def _iter_lossy_spellings(text: str) -> Iterator[str]:
    """Yield what a spreadsheet may turn an untouched cell into, which must not count as an edit."""
    if text.startswith("'"):  # In a CSV file this apostrophe reads as a formula escape.
        yield text[1:]
    if NUMBER.fullmatch(text):  # Opening a CSV file turns 007 into 7, and 3.50 into 3.5 or 3,5.
        number = f"{float(text):.15g}"
        yield from (number, number.replace(".", ","), f"{float(text):.2E}")
    if YEARLESS_DATE.fullmatch(text):
        yield ANY_DATE
    if not text.isascii():  # Saving as plain "CSV" on Windows replaces other scripts by "?".
        yield text.encode("cp1252", "replace").decode("cp1252")
    if 2 * len(text) > MAX_CELL_LENGTH:  # Saved as CSV, a workbook lacks a long cell's remainder.
        yield split_long_text(text)[0]


@cache
def _hash_column_name(column: str) -> str:
    return f"-{zlib.crc32(normalize_header(column).encode()) & 0xFFFF:04x}"
