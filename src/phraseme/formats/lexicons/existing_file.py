"""Read a lexicon file that is about to be replaced, or refuse if that would lose a user's work."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.archives import open_zip
from phraseme.formats.lexicons.columns import Metadata
from phraseme.formats.lexicons.metadata import CHECKSUMS_KEY, HAS_HEADER_KEY, read_metadata
from phraseme.formats.lexicons.registry import (
    LEXICON_FORMATS,
    is_phraseme_lexicon,
    read_lexicon_file,
)
from phraseme.formats.lexicons.spreadsheet import (
    SheetContent,
    build_lexicon_table,
    read_sheets,
    read_spreadsheet,
)
from phraseme.formats.lexicons.term_column import TermSelection
from phraseme.formats.lexicons.title_rows import read_title_rows
from phraseme.formats.lexicons.workbook import ENTRIES_SHEET, HEADER_COLOR, SheetValues
from phraseme.formats.output_record import (
    compute_file_checksum,
    has_output_signature,
    read_output_record,
)
from phraseme.formats.text import get_display_name, get_format_suffix
from phraseme.formats.workbooks import WORKBOOK_SUFFIXES, open_workbook

# Without its metadata, a table with these columns is still a lexicon that phraseme wrote.
DISCOVERY_COLUMNS = {"expression", "lemmas", "count"}
# LibreOffice saves every boolean as the formula TRUE() or FALSE().
FORMULA = re.compile(rb"<f(?: [^>]*)?>(?!(?:TRUE|FALSE)\(\)<)")
FILL_COLOR = re.compile(rb'<patternFill patternType="solid">\s*<fgColor ([^>]*)>')
STRIKETHROUGH = re.compile(rb'<strike(?! val="(?:0|false)")')


@dataclass(frozen=True)
class ExistingTable:
    """The content of a table file: entries, metadata, other sheets, and the title."""

    table: pa.Table
    about: Metadata
    user_sheets: dict[str, SheetValues] = field(default_factory=dict)
    title_rows: SheetValues = field(default_factory=list)


def read_existing_file(path: Path, suffix: str) -> ExistingTable | None:
    """Return the table at `path`, or None if writing the format `suffix` there loses nothing.

    Raises:
        PhrasemeError: If phraseme did not write the file, or cannot keep the changes made to it.
    """
    if not path.is_file() or not path.stat().st_size:
        return None
    name, lexicon_format = get_display_name(path), LEXICON_FORMATS[suffix]
    is_lexicon = is_phraseme_lexicon(path, suffix)
    if not lexicon_format.is_table:
        # A report cannot be edited in any useful way, but a termbase or a dictionary can.
        if is_lexicon and (suffix == ".html" or _is_unchanged_output(path)):
            return None
        if is_lexicon:
            raise PhrasemeError(
                f"{name} may have been edited since phraseme wrote it, and replacing it would lose "
                "the edits. Write another file, or delete this one first."
            )
    if not is_lexicon and (has_output_signature(path) or _is_unchanged_output(path)):
        return None  # The output of another command, such as a table of annotations.
    if not lexicon_format.is_table:
        raise _build_foreign_file_error(name)
    try:
        is_spreadsheet = lexicon_format.read is read_spreadsheet
        existing = _read_spreadsheet(path) if is_spreadsheet else _read_table(path)
    except PhrasemeError as error:
        if not is_lexicon:
            raise _build_foreign_file_error(name) from error
        raise PhrasemeError(f"Cannot keep your changes to {name}, so it stays: {error}") from error
    described_columns = existing.about.get(CHECKSUMS_KEY, {}).get("columns", {})
    lacks_lemmas = "lemmas" in described_columns and "lemmas" not in existing.table.column_names
    if lacks_lemmas and _is_unchanged_output(path):
        return None  # Another command replaced a lexicon, whose sidecar file is still there.
    has_discovery_columns = DISCOVERY_COLUMNS.issubset(existing.table.column_names)
    if HAS_HEADER_KEY in existing.about or not (is_lexicon or has_discovery_columns):
        raise _build_foreign_file_error(name)
    if suffix == ".xlsx" and (content := _find_unsupported_content(path, name)):
        raise PhrasemeError(
            f"{name} has {content}, which replacing it would lose. Write another file; to keep "
            "your decisions there, first copy the values to it with `phraseme.convert()`."
        )
    return existing


def _is_unchanged_output(path: Path) -> bool:
    target = path.resolve()
    record = read_output_record(target.parent).get(target.name)
    return record is not None and compute_file_checksum(target) in record.checksums


def _build_foreign_file_error(name: str) -> PhrasemeError:
    return PhrasemeError(
        f"{name} exists, and is not a lexicon that phraseme wrote. Write another file, or delete "
        "this one first."
    )


def _read_table(path: Path) -> ExistingTable:
    table, about, _ = read_lexicon_file(path, keep_blank_terms=True)
    return ExistingTable(table, about)


def _read_spreadsheet(path: Path) -> ExistingTable:
    """Read the sheet of entries. Every other sheet is the user's, whatever it holds."""
    sheets = read_sheets(path, TermSelection())

    def rank_sheet(sheet: SheetContent) -> tuple[bool, bool, bool]:
        header = [] if sheet.header_index is None else sheet.rows[sheet.header_index]
        return "expression" in header, sheet.name.startswith(ENTRIES_SHEET), "lemmas" in header

    entry_sheets = sorted(sheets, key=rank_sheet, reverse=True)[:1]
    table, about = build_lexicon_table(path, entry_sheets, TermSelection(), read_metadata(path))
    table = table.combine_chunks()
    if not entry_sheets or entry_sheets[0].header_index is None:
        return ExistingTable(table, about)
    entries_name, rows, header_index = (
        entry_sheets[0].name,
        entry_sheets[0].rows,
        entry_sheets[0].header_index,
    )
    if get_format_suffix(path) not in WORKBOOK_SUFFIXES:
        return ExistingTable(table, about, {}, read_title_rows(path, rows[:header_index]))
    user_sheets = {}
    if names := [sheet.name for sheet in sheets if header_index or sheet.name != entries_name]:
        with open_workbook(path) as workbook:
            for name in names:
                cells = workbook.get_sheet_by_name(name, load_merged_cells=False)
                user_sheets[name] = cells.to_python(skip_empty_area=False)
    title_rows = user_sheets.pop(entries_name, [])[: rows[header_index].number - 1]
    return ExistingTable(table, about, user_sheets, title_rows)


def _find_unsupported_content(path: Path, name: str) -> str | None:
    """Name what a user added to a workbook that is not a cell's value, if anything."""
    with open_zip(path, name) as archive:
        for member in archive.namelist():
            if re.search(r"(?i)^xl/.*comment[^/]*\.xml$", member):
                return "cell comments"
            if member.startswith(("xl/media/", "xl/charts/", "xl/pivotTables/")):
                return "pictures, charts or pivot tables"
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                content = archive.read(member)
                if FORMULA.search(content):
                    return "formulas"
                if b"<hyperlink " in content:
                    return "hyperlinks"
            # Conditional formats, which colour the decisions, come after the cells' own styles.
            elif member == "xl/styles.xml":
                styles = archive.read(member).partition(b"<dxfs")[0]
                colors = FILL_COLOR.findall(styles)
                has_color = any(HEADER_COLOR.encode() not in color.upper() for color in colors)
                if has_color or STRIKETHROUGH.search(styles):
                    return "coloured or struck-through cells"
    return None
