"""The changes and conflicts that a file brings to a review, collected before any is committed."""

import json
from collections import defaultdict
from functools import cached_property

import numpy as np
import pyarrow as pa

from phraseme.formats.lexicons.columns import get_string_column
from phraseme.lexicon.review.state import (
    EMPTY_REVIEW,
    OVERRIDE_FIELDS,
    Conflict,
    ReviewedLexicon,
)
from phraseme.lexicon.review.store import EntryReview, FieldChange, ImportedCell
from phraseme.runtime.arrays import to_arrow_strings


class ChangeSet:
    """A view of a review as cells, by row and column name, and pending writes to those cells.

    Reads never see the pending writes.
    """

    def __init__(self, lexicon: ReviewedLexicon, file_name: str) -> None:
        lexicon.refresh()
        self.lexicon = lexicon
        self.file_name = file_name
        self.conflicts: list[Conflict] = []
        self.imported_cells: list[ImportedCell] = []
        self._fields_by_key: dict[str, dict[str, str]] = defaultdict(dict)
        self._new_snapshots: dict[str, pa.Table] = {}
        self._lexicon_columns: dict[str, pa.Array] = {}
        self._merges = lexicon.get_merges()
        self._merge_targets = {row: target for target, rows in self._merges.items() for row in rows}

    def get_key(self, row: int) -> str:
        return str(self.lexicon.keys[row])

    def get_stored_review(self, row: int) -> EntryReview:
        """Return the row's review as stored, including values that equal the lexicon's."""
        return self._stored_reviews.get(self.get_key(row), EMPTY_REVIEW)

    def get_lexicon_value(self, row: int, column: str) -> str:
        if column not in self._lexicon_columns:
            self._lexicon_columns[column] = get_string_column(self.lexicon.table, column)
        return str(self._lexicon_columns[column][row])

    def get_value(self, row: int, column: str) -> str:
        """Return the cell's value with the review applied, as an export would have it."""
        if column == "decision":
            decision = self.get_stored_review(self._merge_targets.get(row, row)).decision
            return "" if decision == "skip" else decision
        if column == "note":
            return self.lexicon.join_notes([row, *self._merges.get(row, [])])
        if column in OVERRIDE_FIELDS:
            override: str = getattr(self.lexicon.get_review(row), OVERRIDE_FIELDS[column])
            return override or self.get_lexicon_value(row, column)
        return self.lexicon.get_cells(row).get(column, self.get_lexicon_value(row, column))

    def is_merged(self, row: int) -> bool:
        return row in self._merge_targets

    def set_field(self, key: str, field: str, value: str) -> None:
        """Write one field of EntryReview."""
        self._fields_by_key[key][field] = value

    def set_value(self, row: int, column: str, value: str) -> None:
        """Write a cell, so that `get_value` returns `value` after the commit."""
        key = self.get_key(row)
        if column == "decision":
            self.set_field(key, "decision", value)
            if self.is_merged(row):  # Otherwise the target's decision would stay in effect.
                self.set_field(key, "merged_into", "")
            if value == "accept":
                self.freeze_values(row)
        elif column == "note":
            self.set_field(key, "note", value)
            # The value replaces the joined note, so the merged rows' notes must not be repeated.
            for merged_row in self._merges.get(row, []):
                self._fields_by_key[self.get_key(merged_row)].setdefault("note", "")
        elif column in OVERRIDE_FIELDS:
            self.set_field(key, OVERRIDE_FIELDS[column], value)
        else:
            cells = self._fields_by_key[key].get("cells", self.lexicon.get_review(row).cells)
            self.set_field(
                key, "cells", serialize_cells(json.loads(cells or "{}") | {column: value})
            )

    def freeze_values(self, row: int) -> None:
        """Store the current headword and category as the approved ones."""
        for column in OVERRIDE_FIELDS:
            self.freeze_value(row, column, self.get_value(row, column))

    def freeze_value(self, row: int, column: str, value: str) -> None:
        """Store an approved headword or category, unless one is already stored or pending."""
        field = OVERRIDE_FIELDS[column]
        if not getattr(self.get_stored_review(row), field):
            self._fields_by_key[self.get_key(row)].setdefault(field, value)

    def add_entry(self, snapshot: pa.Table, review: EntryReview) -> None:
        """Write the review of an entry that has no row. `snapshot` has one row."""
        key = str(snapshot["key"][0])
        self._new_snapshots[key] = snapshot
        self._fields_by_key[key].update((k, v) for k, v in review._asdict().items() if v)

    def add_conflict(self, row: int, column: str, file_value: str, source: str) -> None:
        headword, review_value = self.lexicon.get_headword(row), self.get_value(row, column)
        self.conflicts.append(
            Conflict(
                self.get_key(row),
                headword,
                column,
                review_value,
                file_value,
                self.file_name,
                source,
            )
        )

    def list_changes(self) -> list[FieldChange]:
        """Return the pending writes that differ from the store."""
        return [
            (key, field, value)
            for key, fields in self._fields_by_key.items()
            for field, value in fields.items()
            if value != getattr(self._stored_reviews.get(key, EMPTY_REVIEW), field)
        ]

    def commit(self, label: str | None, refreshed_rows: list[int] | None = None) -> int:
        """Write everything as one action, and return the number of changed entries.

        The snapshots of `refreshed_rows` are rewritten even if their reviews do not change.
        """
        changes = self.list_changes()
        self._publish_conflicts()
        if not (changes or self.imported_cells or refreshed_rows):
            return 0
        keys = {key for key, _, _ in changes}
        keys |= {value for _, field, value in changes if field == "merged_into" and value}
        rows = self.lexicon.find_rows(to_arrow_strings(keys - self._new_snapshots.keys()))
        rows = np.union1d(rows, np.array(refreshed_rows or [], np.int64))
        snapshots = [self.lexicon.get_snapshots(rows), *self._new_snapshots.values()]
        return self.lexicon.commit_action(
            label, pa.concat_tables(snapshots), changes, self.imported_cells
        )

    @cached_property
    def _stored_reviews(self) -> dict[str, EntryReview]:
        return self.lexicon.store.read_reviews_since(0)[0]

    def _publish_conflicts(self) -> None:
        """Replace the conflicts that an earlier import of the same file left in the review."""
        other_conflicts = [c for c in self.lexicon.conflicts if c.file_name != self.file_name]
        self.lexicon.conflicts = other_conflicts + self.conflicts


def serialize_cells(cells: dict[str, str]) -> str:
    """Return the value of `EntryReview.cells`."""
    return json.dumps(cells, ensure_ascii=False) if cells else ""
