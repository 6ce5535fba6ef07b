"""A lexicon with its review applied, as it is loaded and exported."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import get_string_column
from phraseme.formats.lexicons.concepts import parse_form_counts
from phraseme.formats.lexicons.decisions import get_decisions, list_decision_columns
from phraseme.lexicon.review.baseline import compute_baselines
from phraseme.lexicon.review.identity import get_entry_lemmas, has_form_counts
from phraseme.lexicon.review.importing import merge_file, open_review
from phraseme.lexicon.review.sheet import CORE_COLUMNS, list_editable_columns
from phraseme.lexicon.review.state import MERGED, Conflict, ReviewedLexicon, replace_rows
from phraseme.lexicon.review.store import get_decisions_path
from phraseme.lexicon.saving import save_lexicon
from phraseme.runtime.arrays import Array, to_arrow_strings

if TYPE_CHECKING:
    from phraseme.lexicon.lexicon import Lexicon

FORM_COUNT_COLUMNS = ("variants", "translations")
SHEET_SUFFIXES = (".xlsx", ".csv", ".tsv")
DECISION_BY_STATUS = ["", "accept", "reject", "", "", ""]


def apply_stored_decisions(
    lexicon: "Lexicon", lexicon_path: Path
) -> "tuple[Lexicon, list[Conflict]]":
    """Return the lexicon read from `lexicon_path` with its review applied, and any conflicts.

    The conflicts are between cells typed into the file and the store. Nothing is written.
    """
    decisions_path = get_decisions_path(lexicon_path)
    if not decisions_path.exists():
        return lexicon, []
    with closing(open_review(lexicon, decisions_path, writable=False)) as reviewed_lexicon:
        if not reviewed_lexicon.revision:
            return lexicon, []
        return build_reviewed_lexicon(reviewed_lexicon), reviewed_lexicon.conflicts


def export_review(lexicon: ReviewedLexicon, path: Path, rows: Array | None = None) -> list[str]:
    """Write `rows`, by default all, to `path` with the review applied. Return warnings.

    Raises:
        PhrasemeError: If `path` is a spreadsheet with edits that the review lacks.
    """
    is_sheet = path.suffix.lower() in SHEET_SUFFIXES
    if is_sheet and path.is_file() and path.stat().st_size:
        _check_edits_imported(lexicon, path)
    return save_lexicon(build_reviewed_lexicon(lexicon, rows), path, keep_user_data=not is_sheet)


def build_reviewed_lexicon(lexicon: ReviewedLexicon, rows: Array | None = None) -> "Lexicon":
    """Return `rows`, by default all, with the columns `decision`, `note`, `key` and `baseline`.

    A merged entry is part of its target, and has no row.
    """
    table = lexicon.table
    columns = {name: table[name].combine_chunks() for name in table.column_names}
    columns["expression"] = lexicon.get_edited_column("expression", "headword")
    if "category" in columns or any(review.new_category for review in lexicon.edits.values()):
        columns["category"] = lexicon.get_edited_column("category", "new_category")
    columns["decision"] = to_arrow_strings(DECISION_BY_STATUS).take(lexicon.status)
    columns["note"] = lexicon.get_edited_column("", "note")
    _apply_merges(lexicon, columns)
    _apply_imported_cells(lexicon, columns)
    _clear_superseded_decisions(columns)
    columns["key"] = lexicon.keys

    rows = np.arange(len(lexicon)) if rows is None else rows
    columns.pop("baseline", None)
    table = pa.table(columns).take(rows[lexicon.status[rows] < MERGED]).combine_chunks()
    editable_columns = [*CORE_COLUMNS, *list_editable_columns(table, lexicon.lexicon.about)]
    baselines = compute_baselines(table, editable_columns, lexicon.revision)
    return replace(lexicon.lexicon, table=table.append_column("baseline", baselines))


def compute_merged_values(lexicon: ReviewedLexicon, rows: list[int]) -> dict[str, Any]:
    """Return the note, variants, translations and count of `rows` as a single entry."""
    table = lexicon.take(rows)
    values: dict[str, Any] = {"note": lexicon.join_notes(rows)}
    for name in FORM_COUNT_COLUMNS:
        if has_form_counts(table, name):
            form_counts: Counter[str] = Counter()
            for item in table[name].combine_chunks().flatten().to_pylist():
                form_counts[item["form"]] += item["count"] or 0
            values[name] = [{"form": form, "count": n} for form, n in form_counts.most_common()]
    counts = lexicon.counts[select_counted_rows(lexicon, rows)]
    if not np.isnan(counts).all():
        values["count"] = int(np.nansum(counts))
    return values


def select_counted_rows(lexicon: ReviewedLexicon, rows: list[int]) -> list[int]:
    """Return those of the merged `rows` whose matches together are the entry's, each once."""
    if len(rows) == 1:
        return rows
    # The matches of "take account" already include those of "take account of".
    lemmas = [f" {text} " for text in get_entry_lemmas(lexicon.take(rows)).to_pylist()]
    innermost_rows = [
        row
        for row, outer in zip(rows, lemmas, strict=True)
        if not any(inner in outer and inner != outer for inner in lemmas)
    ]
    counts = np.nan_to_num(lexicon.counts[rows])
    if counts.max() > np.nansum(lexicon.counts[innermost_rows]):
        return [rows[counts.argmax()]]
    return innermost_rows


def _apply_merges(lexicon: ReviewedLexicon, columns: dict[str, pa.Array]) -> None:
    values_by_column: dict[str, dict[int, object]] = defaultdict(dict)
    for target, merged_rows in lexicon.get_merges().items():
        for name, value in compute_merged_values(lexicon, [target, *merged_rows]).items():
            values_by_column[name][target] = value
    for name, values_by_row in values_by_column.items():
        if name in columns:  # In a list without counts, an added entry may still have one.
            columns[name] = replace_rows(columns[name], values_by_row)


def _apply_imported_cells(lexicon: ReviewedLexicon, columns: dict[str, pa.Array]) -> None:
    """Override or add the columns that were edited in a spreadsheet."""
    cells_by_column: dict[str, dict[int, str]] = defaultdict(dict)
    for row in sorted(row for row, review in lexicon.edits.items() if review.cells):
        for name, cell in lexicon.get_cells(row).items():
            cells_by_column[name][row] = cell
    for name, cells in cells_by_column.items():
        if has_form_counts(lexicon.table, name):
            form_counts = {row: parse_form_counts(cell) for row, cell in cells.items()}
            columns[name] = replace_rows(columns[name], form_counts)
        else:
            columns[name] = replace_rows(get_string_column(lexicon.table, name), cells)


def _clear_superseded_decisions(columns: dict[str, pa.Array]) -> None:
    """Clear the cells of a column such as `status` that would decide a reopened entry again."""
    is_undecided = pc.equal(columns["decision"], "")
    for name in list_decision_columns(pa.table(columns))[1:]:
        table = pa.table({"expression": columns["expression"], name: columns[name]})
        is_superseded = pc.and_(is_undecided, pc.not_equal(get_decisions(table), ""))
        columns[name] = pc.if_else(is_superseded, "", get_string_column(table, name))


def _check_edits_imported(lexicon: ReviewedLexicon, path: Path) -> None:
    try:
        changes = merge_file(lexicon, path)
    except PhrasemeError as error:
        raise PhrasemeError(
            f"Cannot check {path} for edits before replacing it: {error} Or change `output`."
        ) from error
    if changes.list_changes() or changes.conflicts:
        raise PhrasemeError(
            f"{path} has edits that are not in the review, and replacing it would lose them. "
            "Import it with `edits`, or choose another `output`."
        )
