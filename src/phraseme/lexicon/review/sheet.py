"""The rows of an edited spreadsheet, and which of its columns a user may edit."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import normalize_label
from phraseme.formats.lexicons.columns import (
    Metadata,
    find_column,
    get_string_column,
    is_user_column,
)
from phraseme.formats.lexicons.decisions import (
    UNDECIDED_VALUES,
    get_decisions,
    list_decision_columns,
)
from phraseme.formats.lexicons.measure_columns import list_measure_columns
from phraseme.formats.lexicons.metadata import HAS_HEADER_KEY
from phraseme.formats.lexicons.registry import read_lexicon_file
from phraseme.lexicon.review.baseline import Baseline, parse_baseline

CORE_COLUMNS = ("expression", "category", "decision", "note")
HEADER_SYNONYMS = {
    "category": ("category", "catégorie", "categorie", "קטגוריה"),
    "note": ("note", "notes", "comment", "comments", "commentaire", "remarque", "הערה", "הערות"),
}
#: The editable columns that discovery fills in, and that differ between runs.
PROPOSED_COLUMNS = ("example", "acronym", "full_form", "translations")
#: The value of a `decision` cell that says "undecided" in a word, as opposed to an empty cell.
EXPLICIT_UNDECIDED = "skip"


class SheetRow(NamedTuple):
    """One row. `cells` has the text of each editable column that the file has, by column name."""

    key: str
    lemmas: str
    baseline: Baseline | None
    cells: dict[str, str]


def list_editable_columns(table: pa.Table, about: Metadata) -> list[str]:
    """Return the columns of a lexicon whose edits an import takes, besides CORE_COLUMNS."""
    measures = list_measure_columns(table, about)
    return [
        name
        for name in table.column_names
        if name in PROPOSED_COLUMNS or (is_user_column(name) and name not in measures)
    ]


def read_edited_rows(
    path: Path, lexicon_table: pa.Table | None = None, lexicon_about: Metadata | None = None
) -> list[SheetRow]:
    """Return every row of a file that has an expression or a key, in file order.

    A column that `lexicon_table` has too is editable only if it is so there.
    """
    table, about = _read_table(path)
    lexicon_table = pa.table({}) if lexicon_table is None else lexicon_table
    editable_names = list_editable_columns(lexicon_table, lexicon_about or {})
    editable_file_names = list_editable_columns(table, about)
    decision_headers = list_decision_columns(table)
    headers = {"expression": "expression"}
    for name, synonyms in HEADER_SYNONYMS.items():
        candidates = filter(None, (find_column(table, word) for word in synonyms))
        if header := next((header for header in candidates if header not in editable_names), None):
            headers[name] = header
    used_headers = {*headers.values(), *decision_headers[:1]}
    for name in table.column_names:
        if name in lexicon_table.column_names:
            is_editable = name in editable_names
        else:
            is_editable = name in editable_file_names
        if is_editable and name not in used_headers:
            headers[name] = name

    columns = {
        name: get_string_column(table, header).to_pylist() for name, header in headers.items()
    }
    if decision_headers:
        decisions = get_decisions(table, path).to_pylist()
        words = get_string_column(table, decision_headers[0]).to_pylist()
        columns["decision"] = [
            EXPLICIT_UNDECIDED
            if word.strip() and normalize_label(word) in UNDECIDED_VALUES
            else decision
            for decision, word in zip(decisions, words, strict=True)
        ]
    keys, lemmas, baselines = (
        get_string_column(table, name).to_pylist() for name in ("key", "lemmas", "baseline")
    )
    rows = []
    for index, values in enumerate(zip(*columns.values(), strict=True)):
        cells = dict(zip(columns, values, strict=True))
        if cells["expression"]:
            baseline = parse_baseline(baselines[index])
            rows.append(SheetRow(keys[index], lemmas[index], baseline, cells))
        elif keys[index]:
            # Clearing a row's visible cells leaves its hidden ones, and must erase nothing.
            rows.append(SheetRow(keys[index], lemmas[index], None, cells))
    return rows


def _read_table(path: Path) -> tuple[pa.Table, Metadata]:
    table, about, _ = read_lexicon_file(path, keep_blank_terms=True)
    # Without a header, only a column of decisions beside the expressions has a clear meaning.
    if HAS_HEADER_KEY in about and "decision" not in table.column_names:
        raise PhrasemeError(f"{path} has no column headed expression or term. Add that header.")
    return table, about
