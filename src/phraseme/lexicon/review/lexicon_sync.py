"""The three-way merge of the cells typed into the lexicon file itself into its review.

The store records each such cell when it reads it. A cell that differs from that record was typed
since, and is applied unless the review has changed the same cell too.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import get_string_column
from phraseme.formats.lexicons.decisions import get_decisions
from phraseme.lexicon.review.baseline import normalize_cell
from phraseme.lexicon.review.change_set import ChangeSet
from phraseme.lexicon.review.sheet import PROPOSED_COLUMNS, list_editable_columns
from phraseme.lexicon.review.state import OVERRIDE_FIELDS, ReviewedLexicon
from phraseme.lexicon.review.store import LEXICON_SOURCE, ImportedCell
from phraseme.runtime.arrays import to_arrow_strings, to_numpy

LEXICON_FILE_NAME = "the lexicon file"


def sync_lexicon_cells(lexicon: ReviewedLexicon) -> None:
    """Commit what was typed into the lexicon file, and add conflicts to `lexicon.conflicts`.

    The action cannot be undone, since the file would then contradict the review.
    """
    changes = ChangeSet(lexicon, LEXICON_FILE_NAME)
    outdated_rows = _merge_headwords_and_categories(changes)
    _merge_user_cells(changes)
    changes.commit(None, outdated_rows)


def _merge_headwords_and_categories(changes: ChangeSet) -> list[int]:
    """Merge the file's edits of values that the review overrides. Return rows to snapshot again.

    The base is the entry's snapshot. A difference from it is an edit only if the file is from the
    same discovery run. Otherwise discovery made it, and the stored value stays in effect.
    """
    lexicon = changes.lexicon
    reviews, _ = lexicon.store.read_reviews_since(0)
    keys = [key for key, review in reviews.items() if review.headword or review.new_category]
    if not keys:
        return []
    rows = lexicon.find_rows(to_arrow_strings(keys))
    rows = rows[(rows >= 0) & (rows < lexicon.lexicon_row_count)]
    new_snapshots = lexicon.get_snapshots(rows)
    old_snapshots = lexicon.store.read_snapshots(new_snapshots["key"].to_pylist())
    outdated_rows = []
    for row, old, new in zip(
        rows.tolist(), old_snapshots.to_pylist(), new_snapshots.to_pylist(), strict=True
    ):
        if old == new:
            continue
        conflict_count = len(changes.conflicts)
        if all(old[name] == new[name] for name in ("run", "count", "forms")):
            for column, field in OVERRIDE_FIELDS.items():
                stored_value = getattr(reviews[new["key"]], field)
                if new[column] in (old[column], stored_value) or not stored_value:
                    continue
                if stored_value == old[column]:
                    changes.set_value(row, column, new[column])
                else:
                    changes.add_conflict(row, column, new[column], LEXICON_SOURCE)
        if len(changes.conflicts) == conflict_count:
            outdated_rows.append(row)
    return outdated_rows


def _merge_user_cells(changes: ChangeSet) -> None:
    """Merge the file's decisions, notes and user-defined columns."""
    lexicon = changes.lexicon
    file_cells, recorded_cells = _read_file_cells(lexicon), _read_recorded_cells(lexicon)
    # A file that has lost all its cells at once was probably deleted and generated again.
    is_regenerated = not file_cells and len({row for row, _ in recorded_cells}) > 1
    for row, column in sorted(file_cells.keys() | recorded_cells.keys()):
        value, base_value = (cells.get((row, column), "") for cells in (file_cells, recorded_cells))
        if normalize_cell(value) == normalize_cell(base_value):
            continue
        key = changes.get_key(row)
        # The file has a row for each merged entry, so its note is the entry's own.
        is_note = column == "note"
        review_value = lexicon.get_review(row).note if is_note else changes.get_value(row, column)
        if normalize_cell(review_value) != normalize_cell(value):
            is_hidden_by_merge = column == "decision" and changes.is_merged(row)
            is_changed_in_review = normalize_cell(review_value) != normalize_cell(base_value)
            if is_changed_in_review or is_hidden_by_merge or is_regenerated:
                changes.add_conflict(row, column, value, LEXICON_SOURCE)
                continue
            if is_note:
                changes.set_field(key, "note", value)
            else:
                changes.set_value(row, column, value)
        changes.imported_cells.append(ImportedCell(LEXICON_SOURCE, key, column, value))


def _read_file_cells(lexicon: ReviewedLexicon) -> dict[tuple[int, str], str]:
    """Return the lexicon's non-empty user cells, by row and column name."""
    table = lexicon.lexicon.table
    editable_names = list_editable_columns(table, lexicon.lexicon.about)
    names = ["note", *(name for name in editable_names if name not in PROPOSED_COLUMNS)]
    columns: dict[str, pa.Array] = {name: get_string_column(table, name) for name in names}
    columns["decision"] = get_decisions(table)
    cells = {}
    for name, column in columns.items():
        rows = np.flatnonzero(to_numpy(pc.not_equal(column, "")))
        for row, value in zip(rows.tolist(), column.take(rows).to_pylist(), strict=True):
            cells[row, name] = value
    return cells


def _read_recorded_cells(lexicon: ReviewedLexicon) -> dict[tuple[int, str], str]:
    """Return the user cells that the lexicon's rows had at the last sync."""
    records = [
        (key, column, value)
        for (source, key, column), value in lexicon.store.read_imported_cells().items()
        if source == LEXICON_SOURCE and value and column not in OVERRIDE_FIELDS
    ]
    if not records:
        return {}
    rows = lexicon.find_rows(to_arrow_strings(key for key, _, _ in records)).tolist()
    return {
        (row, column): value
        for row, (_, column, value) in zip(rows, records, strict=True)
        if 0 <= row < lexicon.lexicon_row_count
    }
