"""Tables with a column for each language."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from phraseme.errors import PhrasemeError
from phraseme.formats.datasets import DATASET_SUFFIXES
from phraseme.formats.documents.columns import TEXT_COLUMN_NAMES
from phraseme.formats.flattening import iter_flat_chunks
from phraseme.formats.language_names import parse_language_name
from phraseme.formats.segments.units import (
    LINK_COLUMNS,
    ROLES,
    Unit,
    detect_label_language,
    get_label_language,
    has_correlated_lengths,
    normalize_tag,
)
from phraseme.formats.sheets import MAX_HEADER_ROW, iter_sheets, normalize_header
from phraseme.formats.tables import FORMULA_PREFIX
from phraseme.formats.text import get_display_name, get_format_suffix

SAMPLE_ROW_COUNT = 500
# In a table of aligned sentences, a pair with a lower `score` is unsure.
MIN_PAIR_SCORE = 0.5
# Our writer puts an apostrophe before text that a spreadsheet would take for a formula.
ESCAPED_FORMULA = re.compile("^'" + FORMULA_PREFIX[1:])
LETTER = re.compile(r"[^\W\d]")


def read_table_units(path: Path, encoding: str | None) -> Iterator[Unit]:
    """Read the columns `source` and `target`, or those headed by languages, or the first two.

    Every sheet that has such columns is read. A column of numbers is never one of the first two.
    """
    has_units = False
    for rows in _iter_tables(path, encoding):
        for unit in _extract_units(list(rows)):
            has_units = True
            yield unit
    if not has_units:
        raise PhrasemeError(
            f"{get_display_name(path)} needs a column for each language. Or pass two files."
        )


def is_table_of_pairs(path: Path, encoding: str | None) -> bool:
    """Whether a table starts with texts and their translations, and not with one text column."""
    for rows in _iter_tables(path, encoding):
        sample = list(islice(rows, SAMPLE_ROW_COUNT))
        headers = {normalize_header(cell) for row in sample[:MAX_HEADER_ROW] for cell in row}
        if {"expression", "lemmas"} <= headers or (
            sample and TEXT_COLUMN_NAMES & set(map(normalize_header, sample[0]))
        ):
            return False
        if units := _extract_units(sample):
            first, second, *link_names = units[0]
            if LINK_COLUMNS[0] in link_names:
                return True
            if get_label_language(first):
                # Columns such as `cat` and `lat`, beside a column of text, are metadata.
                size = sum(len(text) for unit in units for text in unit.values())
                return 3 * size > sum(len(cell) for row in sample for cell in row)
            pairs = [(unit[first], unit[second]) for unit in units if unit[first] and unit[second]]
            return (
                10 * sum(" " in source and " " in target for source, target in pairs) > len(pairs)
                and has_correlated_lengths(pairs)
                and detect_label_language(units, first) != detect_label_language(units, second)
            )
    return False


def _iter_tables(path: Path, encoding: str | None) -> Iterator[Iterator[list[str]]]:
    if get_format_suffix(path) in DATASET_SUFFIXES:
        yield _iter_dataset_rows(path, encoding)
    else:
        yield from (sheet.rows for sheet in iter_sheets(path, encoding))


def _iter_dataset_rows(path: Path, encoding: str | None) -> Iterator[list[str]]:
    """Yield the header and the rows. A nested field such as `translation.en` is headed `en`."""
    names: list[str] = []
    for table in iter_flat_chunks(path, encoding, lambda _: False):
        if not names:
            names = table.column_names
            yield [name.rpartition(".")[2] for name in names]
        for batch in table.to_batches(SAMPLE_ROW_COUNT):
            for record in batch.to_pylist():
                yield [str(record.get(name) or "") for name in names]


def _parse_column_label(cell: str) -> str | None:
    """Return the language tag or the role that a header names."""
    if normalize_header(cell) in ROLES:
        return normalize_header(cell)
    return normalize_tag(cell) if parse_language_name(cell) else None


def _extract_units(rows: Sequence[list[str]]) -> list[Unit]:
    """Return no unit if there are fewer than two text columns."""
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows]
    header_index = _find_label_row(rows)
    body = rows[header_index + 1 :]
    header = list(map(normalize_header, rows[header_index])) if header_index >= 0 else []
    if set(ROLES) <= set(header):
        return _extract_role_units(header, body)
    if header:
        labels = enumerate(map(_parse_column_label, rows[header_index]))
        columns = {label: column for column, label in labels if label}
    else:
        text_columns = (
            column
            for column in range(width)
            if 2 * sum(bool(LETTER.search(row[column])) for row in body) > len(body)
        )
        columns = dict(zip(ROLES, text_columns, strict=False))
    if len(columns) < 2:
        return []
    return [{label: row[column] for label, column in columns.items()} for row in body]


def _find_label_row(rows: Sequence[list[str]]) -> int:
    """Return the index of the header, which names two languages or both roles, or else -1."""
    for index, row in enumerate(rows[:MAX_HEADER_ROW]):
        # "French" beside "Français" is a translation, since it names one language.
        if len(set(filter(None, map(_parse_column_label, row)))) > 1:
            return index
    return -1


def _extract_role_units(header: list[str], body: Sequence[list[str]]) -> list[Unit]:
    """Read `source` and `target`, with what `align` wrote beside them."""
    labels = list(ROLES)
    has_links = set(LINK_COLUMNS) <= set(header)
    if has_links and body and "languages" in header:
        codes = body[0][header.index("languages")].split()
        labels = codes if len(set(codes)) == len(codes) == 2 else labels
    link_names = LINK_COLUMNS if has_links else []
    columns = dict(zip(labels + link_names, map(header.index, ROLES + link_names), strict=True))
    units = [
        {label: ESCAPED_FORMULA.sub(r"\1", row[column]) for label, column in columns.items()}
        for row in body
    ]
    if {"source_indexes", "score"} <= set(header):
        for unit, row in zip(units, body, strict=True):
            score = row[header.index("score")].replace(",", ".")
            if re.fullmatch(r"\d*\.?\d+", score) and float(score) < MIN_PAIR_SCORE:
                unit[labels[1]] = ""
    return units
