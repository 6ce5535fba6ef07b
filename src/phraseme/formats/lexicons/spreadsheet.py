"""Read a lexicon or a glossary from the sheets of a workbook, a delimited file or a plain list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from typing import TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.language_names import normalize_label, parse_language_name
from phraseme.formats.lexicons.columns import STANDARD_COLUMNS, Metadata
from phraseme.formats.lexicons.decisions import (
    get_distinct_values,
    is_yes_no_column,
)
from phraseme.formats.lexicons.direction import (
    find_reversed_column,
    reverse_direction,
    set_language,
)
from phraseme.formats.lexicons.header_row import find_header_index
from phraseme.formats.lexicons.headers import ColumnRole, classify_header
from phraseme.formats.lexicons.long_cells import REMAINDERS_KEY, restore_long_cells
from phraseme.formats.lexicons.metadata import CHECKSUMS_KEY, HAS_HEADER_KEY, read_metadata
from phraseme.formats.lexicons.term_column import (
    TermSelection,
    find_named_column,
    select_headerless_column,
    select_term_column,
)
from phraseme.formats.lexicons.type_inference import infer_column_types
from phraseme.formats.sheets import (
    Row,
    build_string_column,
    check_row_widths,
    iter_sheets,
    normalize_header,
)
from phraseme.formats.tables import FORMULA_PREFIX
from phraseme.formats.text import get_display_name, get_format_suffix
from phraseme.formats.word_lists import MAX_LIST_LINE_LENGTH, group_forms
from phraseme.formats.workbooks import WORKBOOK_SUFFIXES

Item = TypeVar("Item")

COVER_SHEET_NAME = re.compile(
    r"read ?me|cover|about\b|info|instruction|legend|notes?$|change ?log|history|summary|lisez"
    r"|a propos|garde|deckblatt|hinweis|anleitung|אודות|הוראות|הסבר|שער"
)
# A table that was copied from Markdown has these lines around it.
CODE_FENCE = "```"
TOTAL_LABEL = re.compile(r'(?i)(grand )?total|sum|somme|summe|gesamt|סה["״]כ')


@dataclass(frozen=True)
class SheetContent:
    """The rows of a sheet, and the index of its header among them."""

    name: str
    rows: list[Row]
    header_index: int | None


def read_spreadsheet(path: Path, selection: TermSelection) -> tuple[pa.Table, Metadata, list[str]]:
    """Return the entries of every sheet that has any, the metadata, and warnings."""
    name, about = get_display_name(path), read_metadata(path)
    all_sheets = read_sheets(path, selection)
    sheets = _select_sheets(all_sheets, selection, is_phraseme_file=bool(about))
    warnings = [
        f"Skipped the sheet {sheet.name!r} of {name}, which is not a list of terms. To read it, "
        "give its column of terms the header 'term'."
        for sheet in all_sheets
        if not any(sheet.name == selected.name for selected in sheets)
    ]
    table, about = build_lexicon_table(path, sheets, selection, about)
    return _drop_total_row(table), about, warnings


def _drop_total_row(table: pa.Table) -> pa.Table:
    """Drop a last row that is labelled as a total and has the sum of a column."""
    if len(table) < 3 or not TOTAL_LABEL.fullmatch(table["expression"][-1].as_py()):
        return table
    has_sum = any(
        pa.types.is_integer(column.type)
        and column[-1].is_valid
        and column[-1] == pc.sum(column[:-1])
        for column in table.columns
    )
    return table[:-1] if has_sum else table


def read_sheets(path: Path, selection: TermSelection) -> list[SheetContent]:
    """Return every sheet that is not empty."""
    return [
        SheetContent(sheet.name, rows, find_header_index(rows, selection))
        for sheet in iter_sheets(path, max_row_length=MAX_LIST_LINE_LENGTH)
        if (rows := [row for row in sheet.rows if not row[0].startswith(CODE_FENCE)])
    ]


def build_lexicon_table(
    path: Path, sheets: list[SheetContent], selection: TermSelection, about: Metadata
) -> tuple[pa.Table, Metadata]:
    """Concatenate `sheets` into one typed table. Add to `about` what their headers say."""
    name = get_display_name(path)
    if not sheets:
        return pa.table({"expression": pa.array([], pa.string())}), {HAS_HEADER_KEY: False}
    if all(sheet.header_index is None for sheet in sheets):
        languages = [parse_language_name(sheet.name) for sheet in sheets]
        sheets = _filter_by_language(sheets, languages, selection.language)
        rows = [row for sheet in sheets for row in sheet.rows]
        return _build_headerless_table(rows, selection, name), {HAS_HEADER_KEY: False}

    tables, languages = [], []
    header: list[str] = []
    for sheet in sheets:
        source = f"The sheet {sheet.name!r} of {name}" if len(sheets) > 1 else name
        rows = sheet.rows
        if sheet.header_index is not None:
            header, rows = rows[sheet.header_index], rows[sheet.header_index + 1 :]
        if not sheet.name:
            check_row_widths(header, rows, source)
        # Concatenated files repeat their header.
        table = _build_string_table(header, [row for row in rows if row != header])
        table, language = normalize_column_names(table, selection, about, source)
        tables.append(table)
        languages.append(language or parse_language_name(sheet.name))
    tables = _filter_by_language(tables, languages, selection.language)
    language = selection.language if selection.language in languages else None
    if language := language or (languages[0] if len(set(languages)) == 1 else None):
        about = set_language(about, language)

    table = pa.concat_tables(tables, promote_options="default")
    columns = [column.fill_null("") for column in table.columns]
    # A workbook of ours stores text as text. Elsewhere an apostrophe guards a formula character.
    if not (about.keys() - {"language"} and get_format_suffix(path) in WORKBOOK_SUFFIXES):
        guarded_formula = "^'" + FORMULA_PREFIX.removeprefix("^")
        columns = [
            pc.replace_substring_regex(column, guarded_formula, r"\1")
            if pc.any(pc.starts_with(column, "'")).as_py()
            else column
            for column in columns
        ]
    about = dict(about)
    if remainders := about.pop(REMAINDERS_KEY, None):
        columns = [restore_long_cells(column.combine_chunks(), remainders) for column in columns]
    # A column that is always recomputed has no checksums.
    checksums = about.get(CHECKSUMS_KEY, {}).get("columns")
    measure_names = None
    if isinstance(checksums, dict):
        measure_names = [name for name, record in checksums.items() if record is None]
    return infer_column_types(pa.table(columns, table.column_names), measure_names), about


def _filter_by_language(
    items: list[Item], languages: list[str | None], language: str | None
) -> list[Item]:
    """If any of a workbook's sheets is in `language`, drop those that are in another."""
    if language is None or language not in languages:
        return items
    return list(compress(items, (code in (None, language) for code in languages)))


def normalize_column_names(
    table: pa.Table, selection: TermSelection, about: Metadata, source: str
) -> tuple[pa.Table, str | None]:
    """Name the column of terms `expression`, and give phraseme's columns their standard names.

    Returns:
        The table, and the language that the header of the terms names, if any.
    """
    names = [
        standard_name if (standard_name := normalize_header(name)) in STANDARD_COLUMNS else name
        for name in table.column_names
    ]
    table = table.rename_columns(names := _make_names_unique(names))
    if "expression" in names and about.get("language") == selection.language:
        selection = replace(selection, language=None)  # Any column of that language is a gloss.
    if "expression" in names and (header := find_reversed_column(table, selection, about)):
        return reverse_direction(table, header, about), selection.language
    index = select_term_column(table, selection, source)
    if names[index] == "expression":
        return table, None
    language = classify_header(names[index]).language
    if "expression" in names:
        return reverse_direction(table, names[index], about), language
    names[index] = "expression"
    return table.rename_columns(names), language


def _make_names_unique(names: Sequence[str]) -> list[str]:
    """Append " (2)", " (3)"... to a name that an earlier column has."""
    unique_names: dict[str, None] = {}
    for name in names:
        candidate, number = name, 1
        while candidate in unique_names:
            number += 1
            candidate = f"{name} ({number})"
        unique_names[candidate] = None
    return list(unique_names)


def _build_string_table(header: Sequence[str], rows: Sequence[list[str]]) -> pa.Table:
    """Return string columns. One that has values but no header is named by its number."""
    names, columns = [], []
    for index in range(max(len(header), max(map(len, rows), default=0))):
        name = header[index] if index < len(header) else ""
        if name or any(index < len(row) and row[index] for row in rows):
            names.append(name or f"column {index + 1}")
            columns.append(build_string_column(rows, index))
    return pa.table(columns, _make_names_unique(names))


def _build_headerless_table(rows: list[Row], selection: TermSelection, source: str) -> pa.Table:
    """Read a plain list, pairs of form and lemma, or terms with decisions or other columns."""
    table = _build_string_table([], rows)
    names = table.column_names
    term_index = select_headerless_column(table, selection, source)
    terms, next_index = table[term_index], term_index + 1
    names[term_index] = "expression"
    if next_index == len(names):
        return table.rename_columns(names)
    if len(names) == 2 and is_yes_no_column(get_distinct_values(table, names[next_index])):
        return table.rename_columns(["expression", "decision"])
    # In a table of forms and lemmas, most lemmas are forms too. Translations are not.
    lemmas = table[next_index].filter(pc.not_equal(table[next_index], "")).unique()
    if 2 * pc.sum(pc.is_in(lemmas, terms.combine_chunks())).as_py() > len(lemmas):
        return group_forms(zip(terms.to_pylist(), table[next_index].to_pylist(), strict=True))
    return table.rename_columns(names)


def _select_sheets(
    sheets: list[SheetContent], selection: TermSelection, is_phraseme_file: bool
) -> list[SheetContent]:
    """Return the sheets of entries, without cover sheets, logs and the like."""
    if len(sheets) < 2:
        return sheets
    candidates = [
        sheet
        for sheet in sheets
        if _has_term_header(sheet, selection, min_language_count=2)
        or not COVER_SHEET_NAME.match(normalize_label(sheet.name))
    ] or sheets
    if not any(_has_term_header(sheet, selection) for sheet in candidates):
        return [sheet for sheet in candidates if sheet.header_index is not None] or candidates
    selected: list[SheetContent] = []
    width = 0
    for sheet in candidates:
        if _has_term_header(sheet, selection):
            selected.append(sheet)
            width = len(sheet.rows[sheet.header_index or 0])
        elif sheet.header_index is None and len(sheet.rows[0]) == width and not is_phraseme_file:
            selected.append(sheet)  # It continues the previous sheet without repeating its header.
    return selected


def _has_term_header(
    sheet: SheetContent, selection: TermSelection, min_language_count: int = 1
) -> bool:
    if sheet.header_index is None:
        return False
    header = sheet.rows[sheet.header_index]
    if selection.term_column and find_named_column(header, selection.term_column) is not None:
        return True
    roles = [classify_header(cell).role for cell in header]
    return (
        ColumnRole.TERM in roles
        or ColumnRole.GENERIC_TERM in roles
        or roles.count(ColumnRole.LANGUAGE) >= min_language_count
        or (ColumnRole.SOURCE in roles and (ColumnRole.TARGET in roles or len(roles) == 1))
    )
