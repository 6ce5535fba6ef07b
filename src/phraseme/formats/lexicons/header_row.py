"""Find the header of a glossary among its first rows, or tell that it has none."""

import re
from itertools import chain
from operator import eq

from phraseme.formats.language_names import normalize_label
from phraseme.formats.lexicons.decisions import DECISION_BY_VALUE, is_yes_no_column
from phraseme.formats.lexicons.headers import ColumnRole, classify_header
from phraseme.formats.lexicons.term_column import TermSelection, find_named_column
from phraseme.formats.sheets import MAX_HEADER_ROW, Row

# At most this many rows above a header may be as wide as the header is.
MAX_WIDE_TITLE_ROWS = 4
TERM_ROLES = (ColumnRole.TERM, ColumnRole.GENERIC_TERM, ColumnRole.LANGUAGE)


def _count_cells(row: Row) -> int:
    return len(row) - row.count("")


def find_header_index(rows: list[Row], selection: TermSelection) -> int | None:
    """Return the index of the row with the most known headers, below any title; or None."""
    widths = [_count_cells(row) for row in rows[: 2 * MAX_HEADER_ROW]]
    # A list may have a remark beside a few entries.
    is_list = max(widths) == 1 or 2 * widths.count(1) > len(widths) + MAX_WIDE_TITLE_ROWS
    if is_list and (list_header_index := _find_list_header_index(rows, selection)) is not None:
        return list_header_index
    best_index, best_score, wide_rows = None, 0, list[Row]()
    for index, row in enumerate(rows[:MAX_HEADER_ROW]):
        if widths[index] == 1:
            continue
        title_count = sum(_count_cells(title) >= widths[index] for title in wide_rows)
        # A word that the next row repeats is a value, such as a tag, and not a header.
        is_repeated = any(map(eq, filter(None, row), chain(*rows[index + 1 : index + 2])))
        score = _score_header(row, selection, is_first=not (title_count or is_repeated))
        if score > best_score and title_count <= MAX_WIDE_TITLE_ROWS:
            best_index, best_score = index, score
        if not next(filter(None, row)).endswith(":"):  # "Client:" labels a value in a title block.
            wide_rows.append(row)
    if best_index is not None:
        return best_index
    # Above a column of yes and no, any other word is a header.
    if len(rows) > 2 and widths[0] == 2 == len(rows[0]):
        values = {normalize_label(row[1]) for row in rows[1:] if len(row) > 1}
        if is_yes_no_column(values) and normalize_label(rows[0][1]) not in DECISION_BY_VALUE:
            return 0
    return _find_list_header_index(rows, selection) if 2 * widths.count(1) > len(widths) else None


def _score_header(row: Row, selection: TermSelection, is_first: bool) -> int:
    """Return how strongly a row of several cells looks like a header; 0 if it does not."""
    cells = list(filter(None, row))
    if cells[0].endswith(":") and not all(cell.endswith(":") for cell in cells):
        return 0
    roles = [classify_header(cell).role for cell in cells]
    known_count = len(roles) - roles.count(ColumnRole.UNKNOWN)
    if selection.term_column and find_named_column(cells, selection.term_column) is not None:
        known_count += 1
        roles.append(ColumnRole.TERM)
    if len(cells) == 2 and re.search("langu|sprache|שפה", cells[0].lower()):
        return 0  # "Source language, English" is part of a title block.
    if ColumnRole.TERM in roles or ColumnRole.GENERIC_TERM in roles:
        return known_count + 1
    if known_count > 1:
        return known_count
    # One known word may be an entry or its tag: "de", "N", "note".
    has_long_header = any(
        len(cell) > 3 or cell.upper() in ("ID", "#")
        for cell, role in zip(cells, roles, strict=True)
        if role != ColumnRole.UNKNOWN
    )
    return int(is_first and has_long_header)


def _find_list_header_index(rows: list[Row], selection: TermSelection) -> int | None:
    """Return the index of the header of a single column. Only titles may precede it."""
    for index, row in enumerate(rows[: MAX_WIDE_TITLE_ROWS + 1]):
        cell = next(filter(None, row))
        header = classify_header(cell)
        # A list of words may start with "de", "it" or "polish".
        is_other_language = header.language not in (None, selection.language)
        is_entry = is_other_language and cell.islower() and cell.isalpha()
        is_source = header.role == ColumnRole.SOURCE and " " in cell
        is_header = is_source or cell == selection.term_column or header.role in TERM_ROLES
        if is_header and not is_entry and _count_cells(row) == 1:
            return index
        if cell[0].islower():
            break
    return None
