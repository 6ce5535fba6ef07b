"""Read the cells of XLSX, XLS and ODS workbooks, within memory limits."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING
from zipfile import is_zipfile

from phraseme.errors import PhrasemeError
from phraseme.formats.archives import open_zip
from phraseme.formats.text import get_display_name

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
# The sheet in which a workbook written by phraseme stores its metadata.
METADATA_SHEET = "About phraseme"

# Calamine allocates 32 bytes for every cell of a sheet's bounding box, empty or not. A box is
# refused if it has more cells than MAX_SPARSE_CELL_COUNT and than the sheet's XML has bytes.
MAX_SPARSE_CELL_COUNT = 8_000_000
XML_CHUNK_SIZE = 1 << 22
# A cell without a child element has only a style, and does not extend the box.
XLSX_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,7})"[^>/]*>\s*<(?!/)')
XLSX_DIMENSION = re.compile(rb'<dimension ref="A1:([A-Z]{1,3})(\d{1,7})"')
ODS_ELEMENT = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)( [^>]*)?>")
ODS_REPEAT = re.compile(rb'-repeated="(\d{1,9})"')


@contextmanager
def open_workbook(path: Path) -> Iterator["CalamineWorkbook"]:
    """Open a workbook. Calamine's errors inside the block become a PhrasemeError."""
    from python_calamine import CalamineError, CalamineWorkbook

    name = get_display_name(path)
    try:
        if is_zipfile(path):
            _check_sheet_sizes(path, name)
        # A file object, because Calamine rejects a path that is not valid UTF-8.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            yield workbook
    except FileNotFoundError as error:
        raise PhrasemeError(f"{name} does not exist. Check the path.") from error
    except (OSError, CalamineError) as error:
        raise PhrasemeError(f"{name} is not a workbook, or is corrupt ({error}).") from error


def iter_cell_rows(workbook: "CalamineWorkbook", sheet_name: str) -> Iterator[list[str]]:
    """Load a sheet, and return all its rows from row 1 as strings. 3.0 becomes "3"."""
    sheet = workbook.get_sheet_by_name(sheet_name, load_merged_cells=False)
    return (
        [cell if isinstance(cell, str) else _format_cell(cell) for cell in row]
        for row in sheet.to_python(skip_empty_area=False)
    )


def _format_cell(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_sheet_sizes(path: Path, name: str) -> None:
    """Raise if a stray cell far from the data would make a sheet take gigabytes."""
    with open_zip(path, name) as archive:
        for member in archive.infolist():
            is_ods = member.filename == "content.xml"
            if not (is_ods or re.search(r"sheets/[^/]+\.xml$", member.filename)):
                continue
            max_cell_count = max(MAX_SPARSE_CELL_COUNT, member.file_size)
            with archive.open(member) as file:
                boxes = _iter_ods_boxes(file) if is_ods else _iter_xlsx_boxes(file, max_cell_count)
                for row_count, column_count in boxes:
                    if row_count * column_count > max_cell_count:
                        raise PhrasemeError(
                            f"{name} has a stray cell far from its data: a sheet extends to row "
                            f"{row_count:,} and column {column_count:,}. Delete the cell (Ctrl+End "
                            "finds it), or save the sheet as CSV."
                        )


def _iter_xml_chunks(file: IO[bytes]) -> Iterator[bytes]:
    """Yield chunks that split neither a tag nor a row of cells."""
    remainder = b""
    while data := file.read(XML_CHUNK_SIZE):
        chunk, row_end, remainder = (remainder + data).rpartition(b"row>")
        yield chunk + row_end
    yield remainder


def _iter_xlsx_boxes(file: IO[bytes], max_cell_count: int) -> Iterator[tuple[int, int]]:
    """Yield the (row count, column count) of the cells read so far, after each chunk."""
    row_count = column_count = 0
    for chunk in _iter_xml_chunks(file):
        # Scanning a large sheet is slow, so its declared size is trusted if it is acceptable.
        if max_cell_count > MAX_SPARSE_CELL_COUNT and (size := XLSX_DIMENSION.search(chunk)):
            declared_cell_count = _parse_column_letters(size[1]) * int(size[2])
            if 1 < declared_cell_count <= max_cell_count:
                return
        if cells := XLSX_CELL.findall(chunk):
            letters, row_numbers = map(set, zip(*cells, strict=True))
            row_count = max(row_count, *map(int, row_numbers))
            column_count = max(column_count, *map(_parse_column_letters, letters))
            yield row_count, column_count


def _parse_column_letters(letters: bytes) -> int:
    """Return the 1-based number of a column such as b"AB"."""
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _iter_ods_boxes(file: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Yield the current sheet's (row count, column count) at each cell that has a value."""
    row_number = column_number = column_count = 0
    for chunk in _iter_xml_chunks(file):
        for element, attributes in ODS_ELEMENT.findall(chunk):
            repeat_count = int(repeat[1]) if (repeat := ODS_REPEAT.search(attributes)) else 1
            if element == b"-cell":
                column_number += repeat_count
                if b"value-type=" in attributes:
                    column_count = max(column_count, column_number)
                    yield row_number, column_count
            elif element == b"-row":
                row_number, column_number = row_number + repeat_count, 0
            else:
                row_number = column_count = 0
