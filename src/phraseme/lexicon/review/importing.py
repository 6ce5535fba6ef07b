"""Opening a review, and importing decisions from a spreadsheet or from another review."""

import hashlib
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from phraseme.errors import PhrasemeError
from phraseme.lexicon.review.change_set import ChangeSet
from phraseme.lexicon.review.lexicon_sync import sync_lexicon_cells
from phraseme.lexicon.review.sheet import read_edited_rows
from phraseme.lexicon.review.sheet_merge import merge_sheet
from phraseme.lexicon.review.state import OVERRIDE_FIELDS, Conflict, ReviewedLexicon
from phraseme.lexicon.review.store import (
    IMPORT_LABEL_PREFIX,
    DecisionStore,
    ImportedCell,
    get_decisions_path,
)
from phraseme.runtime.arrays import to_arrow_strings

if TYPE_CHECKING:
    from phraseme.lexicon.lexicon import Lexicon


@dataclass(frozen=True)
class ImportResult:
    """What an import did.

    Attributes:
        changed_count: The number of entries that changed.
        conflicts: The cells that were not applied, because the review had changed them too.
    """

    changed_count: int
    conflicts: list[Conflict]


def open_review(lexicon: "Lexicon", decisions_path: Path, writable: bool = True) -> ReviewedLexicon:
    """Open the review of a lexicon as read from its file. The caller closes it.

    Unless `writable`, the store at `decisions_path` is neither created nor changed.
    """
    store = DecisionStore(decisions_path, writable)
    try:
        reviewed_lexicon = ReviewedLexicon(lexicon, store)
        sync_lexicon_cells(reviewed_lexicon)
    except BaseException:
        store.close()
        raise
    return reviewed_lexicon


def sync_decision_store(lexicon: "Lexicon", lexicon_path: Path) -> None:
    """Record the content of a lexicon file in its store, if it has one.

    Call it before and after replacing the file, so that what the user types into either version
    is not mistaken for a change by discovery.
    """
    decisions_path = get_decisions_path(lexicon_path)
    if decisions_path.exists():
        open_review(lexicon, decisions_path).close()


def import_file(lexicon: ReviewedLexicon, path: Path, source: str | None = None) -> ImportResult:
    """Import a spreadsheet or another review's store, as one action in the undo history.

    `source` is the original name of an uploaded file, of which `path` is a temporary copy.
    """
    changes = merge_file(lexicon, path, source)
    changed_count = changes.commit(IMPORT_LABEL_PREFIX + changes.file_name)
    return ImportResult(changed_count, changes.conflicts)


def merge_file(lexicon: ReviewedLexicon, path: Path, source: str | None = None) -> ChangeSet:
    """Return the uncommitted result of importing `path`."""
    if not path.is_file():
        raise PhrasemeError(f"{path} does not exist. Check the path.")
    file_name = source or path.name
    # The store may be sent to others, so it holds a hash and not the path.
    file_id = hashlib.sha256(os.fsencode(source or path.resolve())).hexdigest()[:16]
    if path.suffix.lower() == ".sqlite":
        return _merge_store(lexicon, path, file_name, file_id)
    sheet_rows = read_edited_rows(path, lexicon.table, lexicon.lexicon.about)
    return merge_sheet(lexicon, sheet_rows, file_name, file_id)


def resolve_conflicts(lexicon: ReviewedLexicon, use_file_values: bool) -> int:
    """Resolve all of `lexicon.conflicts` as one action. Return the number of changed entries."""
    changes = ChangeSet(lexicon, "")
    conflicts, lexicon.conflicts = lexicon.conflicts, []
    rows = lexicon.find_rows(to_arrow_strings(conflict.key for conflict in conflicts)).tolist()
    for row, conflict in zip(rows, conflicts, strict=True):
        if use_file_values:
            changes.set_value(row, conflict.field, conflict.file_value)
        changes.imported_cells.append(
            ImportedCell(conflict.source, conflict.key, conflict.field, conflict.file_value)
        )
    return changes.commit(f"{IMPORT_LABEL_PREFIX}{len(conflicts):,} conflicting values", rows)


def _merge_store(lexicon: ReviewedLexicon, path: Path, file_name: str, file_id: str) -> ChangeSet:
    """Merge another review, which has no baseline: a cell that both have set is a conflict."""
    changes = ChangeSet(lexicon, file_name)
    with closing(DecisionStore(path, writable=False)) as store:
        # This matches the other store's entries to the lexicon's rows, as after a rerun.
        other = ReviewedLexicon(lexicon.lexicon, store)
        reviews = {k: review for k, review in store.read_reviews_since(0)[0].items() if any(review)}
    target_keys = [review.merged_into for review in reviews.values() if review.merged_into]
    other_keys = list(dict.fromkeys([*reviews, *target_keys]))
    other_rows = other.find_rows(to_arrow_strings(other_keys)).tolist()
    local_keys = {
        key: changes.get_key(row) if row < lexicon.lexicon_row_count else key
        for key, row in zip(other_keys, other_rows, strict=True)
    }
    local_rows = lexicon.find_rows(to_arrow_strings(local_keys.values())).tolist()
    merged_rows = {row for rows in lexicon.get_merges().values() for row in rows}
    for key, other_row, row in zip(other_keys, other_rows, local_rows, strict=True):
        review = reviews.get(key, other.get_review(other_row))
        target_key = local_keys.get(review.merged_into, "")
        if row < 0:
            snapshot = other.get_snapshots([other_row])
            changes.add_entry(snapshot, review._replace(merged_into=target_key))
            continue
        # Keeping a local merge, in either direction, rules out a cycle of two entries.
        if target_key and row not in merged_rows and not _is_merged_into(lexicon, target_key, row):
            changes.set_field(local_keys[key], "merged_into", target_key)
        if review.added:
            changes.set_field(local_keys[key], "added", review.added)
        edit = other.get_review(other_row)
        values = {name: getattr(edit, field) for name, field in OVERRIDE_FIELDS.items()}
        values |= other.get_cells(other_row) | {"note": review.note, "decision": review.decision}
        for column, value in values.items():
            if value:
                _merge_stored_value(changes, row, column, value, file_id)
    return changes


def _is_merged_into(lexicon: ReviewedLexicon, key: str, target_row: int) -> bool:
    (row,) = lexicon.find_rows(to_arrow_strings([key]))
    return row in lexicon.get_merges().get(target_row, [])


def _merge_stored_value(changes: ChangeSet, row: int, column: str, value: str, source: str) -> None:
    lexicon = changes.lexicon
    if column in ("decision", "note"):
        local_value = getattr(changes.get_stored_review(row), column)
    elif column in OVERRIDE_FIELDS:
        local_value = getattr(lexicon.get_review(row), OVERRIDE_FIELDS[column])
    else:
        local_value = lexicon.get_cells(row).get(column, "")
    is_skip = (column, value) == ("decision", "skip")
    if value == local_value or (is_skip and local_value):
        return
    if local_value and (column, local_value) != ("decision", "skip"):
        changes.add_conflict(row, column, value, source)
    elif column in ("decision", "note"):
        changes.set_field(changes.get_key(row), column, value)
        if (column, value) == ("decision", "accept"):
            changes.freeze_values(row)
    else:
        changes.set_value(row, column, value)
