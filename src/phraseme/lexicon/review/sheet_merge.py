"""The three-way merge of an edited spreadsheet into a review.

A cell is an edit if it differs from its row's baseline. An edit is applied if the review still has
the baseline's value, and is a conflict if the review has changed too.
"""

import unicodedata
from collections import defaultdict

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.concepts import parse_form_counts
from phraseme.formats.sheets import normalize_header
from phraseme.lexicon.review.baseline import Baseline, hash_cell, is_lossy_copy, normalize_cell
from phraseme.lexicon.review.change_set import ChangeSet, serialize_cells
from phraseme.lexicon.review.identity import build_snapshots, compute_entry_keys
from phraseme.lexicon.review.sheet import (
    CORE_COLUMNS,
    EXPLICIT_UNDECIDED,
    PROPOSED_COLUMNS,
    SheetRow,
)
from phraseme.lexicon.review.state import OVERRIDE_FIELDS, REMOVED, ReviewedLexicon
from phraseme.lexicon.review.store import EntryReview, ImportedCell
from phraseme.runtime.arrays import to_arrow_strings
from phraseme.tags import CATEGORIES


def merge_sheet(
    lexicon: ReviewedLexicon, sheet_rows: list[SheetRow], file_name: str, file_id: str
) -> ChangeSet:
    """Return the uncommitted result of importing `sheet_rows`.

    `file_id` must be the same each time that the same file is imported.
    """
    merger = _SheetMerger(lexicon, file_name, file_id)
    sheet_rows = _drop_copied_keys(lexicon, sheet_rows)
    _check_key_alignment(sheet_rows, file_name)
    snapshots = _build_sheet_snapshots(sheet_rows)
    rows = lexicon.match_rows(snapshots).tolist()
    for index, (sheet_row, row) in enumerate(zip(sheet_rows, rows, strict=True)):
        if row < 0:
            merger.merge_unlisted_row(sheet_row, snapshots.slice(index, 1))
        else:
            merger.merge_row(sheet_row, row)
    return merger.changes


class _SheetMerger:
    def __init__(self, lexicon: ReviewedLexicon, file_name: str, file_id: str) -> None:
        self.lexicon = lexicon
        self.changes = ChangeSet(lexicon, file_name)
        self.file_id = file_id
        self.previous_cells = lexicon.store.read_imported_cells()
        self.superseded_values = lexicon.store.read_superseded_values()
        self.edited_values: dict[tuple[int, str], str] = {}
        # A header names the same column in any letter case.
        stored_names = [name for row in lexicon.edits for name in lexicon.get_cells(row)]
        self.column_names = {
            normalize_header(name): name for name in [*stored_names, *lexicon.table.column_names]
        }

    def merge_row(self, sheet_row: SheetRow, row: int) -> None:
        """Merge the cells of a row whose entry is in the review."""
        key, cells = self.changes.get_key(row), _select_cells(sheet_row)
        if self.lexicon.status[row] == REMOVED and _is_typed_in(sheet_row):
            self.changes.set_field(key, "added", "yes")
            cells["decision"] = cells.get("decision") or "accept"
        # The decision comes last: accepting stores the headword and category unless edited.
        for header in sorted(cells, key=lambda header: header == "decision"):
            column = header
            if header not in CORE_COLUMNS:
                column = self.column_names.get(normalize_header(header), header)
            if sheet_row.baseline:
                self._merge_cell(row, key, column, cells[header], sheet_row.baseline, cells)
            elif cells[header] and (column != "expression" or not _is_typed_in(sheet_row)):
                # In a typed row the expression only identifies the entry, and is no edit.
                self._merge_cell_without_baseline(row, key, column, cells[header])

    def merge_unlisted_row(self, sheet_row: SheetRow, snapshot: pa.Table) -> None:
        """Add a typed row as an accepted entry, and keep an edited row that a rerun dropped."""
        cells, baseline = _select_cells(sheet_row), sheet_row.baseline
        edited_columns = [
            column
            for column, cell in cells.items()
            if (value := _parse_cell(column, cell))
            and not (baseline.has_value(column, value) if baseline else column in OVERRIDE_FIELDS)
        ]
        is_typed_in = _is_typed_in(sheet_row)
        if not cells["expression"] or not (edited_columns or is_typed_in):
            return
        if "??" in sheet_row.key:
            raise PhrasemeError(
                f"{self.changes.file_name} was saved in an encoding that replaced letters by '?', "
                f"as in {cells['expression']!r}. Save it as XLSX, or as CSV in UTF-8."
            )
        decision = cells.get("decision") or ("accept" if is_typed_in else "")
        custom_cells = {name: cells[name] for name in edited_columns if name not in CORE_COLUMNS}
        is_frozen = decision == "accept" or bool(OVERRIDE_FIELDS.keys() & edited_columns)
        review = EntryReview(
            decision=_parse_cell("decision", decision),
            headword=cells["expression"] if is_frozen else "",
            new_category=_parse_cell("category", cells.get("category", "")) if is_frozen else "",
            note=cells.get("note", ""),
            added="yes" if is_typed_in else "",
            cells=serialize_cells(custom_cells),
        )
        self.changes.add_entry(snapshot, review)

    def _merge_cell(
        self, row: int, key: str, column: str, cell: str, baseline: Baseline, cells: dict[str, str]
    ) -> None:
        source = f"{self.file_id}@{baseline.revision}"
        value = _parse_cell(column, cell)
        is_explicit_skip = column == "decision" and cell == EXPLICIT_UNDECIDED
        equals_baseline = baseline.has_value(column, cell) or baseline.has_value(column, value)
        # If this file was imported before, the value that it had then replaces the baseline.
        previous_value = self.previous_cells.get((source, key, column))
        if equals_baseline and previous_value is None:
            return
        if column == "category":
            value = value or self.changes.get_lexicon_value(row, column)
        if previous_value is not None and _is_equal(value, previous_value):
            return
        self._check_duplicate(row, column, value)

        def is_base_value(text: str) -> bool:
            if previous_value is None:
                return baseline.has_value(column, text)
            return _is_equal(text, previous_value)

        review_value = self.changes.get_value(row, column)
        if _is_equal(value, review_value):
            pass
        elif equals_baseline and not is_explicit_skip:
            # The edit was reverted, or this is a colleague's copy that never had it.
            if is_base_value(review_value):
                self.changes.add_conflict(row, column, value, source)
            return
        elif column == "decision" and self.changes.is_merged(row):
            self.changes.add_conflict(row, column, value, source)
            return
        elif is_base_value(review_value) or not self._is_set_in_review(row, column):
            if (column, value) == ("decision", "accept"):
                self._freeze_sheet_values(row, cells)
            self.changes.set_value(row, column, value)
        elif column == "note" and is_base_value(self.lexicon.get_review(row).note):
            # Entries were merged into this one after the export, and keep their notes.
            self.changes.set_field(key, "note", value)
        else:
            self.changes.add_conflict(row, column, value, source)
            return
        self.changes.imported_cells.append(ImportedCell(source, key, column, value))

    def _merge_cell_without_baseline(self, row: int, key: str, column: str, cell: str) -> None:
        """Apply a non-empty cell, unless the review had its value and the page replaced it."""
        value = _parse_cell(column, cell)
        if column not in OVERRIDE_FIELDS:
            self._check_duplicate(row, column, value)
        if _is_equal(value, self.changes.get_value(row, column)):
            return
        if column == "note" and _is_equal(value, self.lexicon.get_review(row).note):
            return
        is_stale = (key, OVERRIDE_FIELDS.get(column, column), value) in self.superseded_values or (
            column in OVERRIDE_FIELDS and value == self.changes.get_lexicon_value(row, column)
        )
        if is_stale or (column == "decision" and self.changes.is_merged(row)):
            self.changes.add_conflict(row, column, value, self.file_id)
        else:
            self.changes.set_value(row, column, value)

    def _is_set_in_review(self, row: int, column: str) -> bool:
        """Return False if the cell's value comes from the lexicon, which a rerun may change."""
        if column in OVERRIDE_FIELDS:
            return bool(getattr(self.changes.get_stored_review(row), OVERRIDE_FIELDS[column]))
        return column not in PROPOSED_COLUMNS or column in self.lexicon.get_cells(row)

    def _freeze_sheet_values(self, row: int, cells: dict[str, str]) -> None:
        """Approve the headword and category that the sheet shows, which a rerun may change."""
        for column in OVERRIDE_FIELDS:
            value = _parse_cell(column, cells.get(column, ""))
            lexicon_value = self.changes.get_lexicon_value(row, column)
            if value and not is_lossy_copy(value, lexicon_value):
                self.changes.freeze_value(row, column, value)

    def _check_duplicate(self, row: int, column: str, value: str) -> None:
        earlier_value = self.edited_values.setdefault((row, column), value)
        if earlier_value != value:
            raise PhrasemeError(
                f"{self.changes.file_name} has two rows for {self.lexicon.get_headword(row)!r}, "
                f"with the {column} {earlier_value!r} and {value!r}. Delete one of them."
            )


def _parse_cell(column: str, cell: str) -> str:
    if column == "decision" and cell == EXPLICIT_UNDECIDED:
        return ""
    if column == "category" and cell not in CATEGORIES:
        # Any other text is the user's own category, and keeps its spelling.
        name = unicodedata.normalize("NFKC", cell).lower().rstrip(".").replace(" ", "-")
        return name if name in CATEGORIES else cell
    return cell


def _is_equal(first: str, second: str) -> bool:
    return first == second or normalize_cell(first) == normalize_cell(second)


def _is_typed_in(sheet_row: SheetRow) -> bool:
    return not (sheet_row.key or sheet_row.lemmas or sheet_row.baseline)


def _select_cells(sheet_row: SheetRow) -> dict[str, str]:
    """Return a row's cells, less those that only a baseline can tell from another run's output."""
    if sheet_row.baseline:
        return dict(sheet_row.cells)
    return {
        column: cell
        for column, cell in sheet_row.cells.items()
        if column not in PROPOSED_COLUMNS
        or (_is_typed_in(sheet_row) if column != "translations" else _has_typed_form(cell))
    }


def _has_typed_form(cell: str) -> bool:
    return any(not count for _, count in parse_form_counts(cell))


def _build_sheet_snapshots(sheet_rows: list[SheetRow]) -> pa.Table:
    columns = {
        "key": [row.key for row in sheet_rows],
        "lemmas": [row.lemmas for row in sheet_rows],
        "expression": [row.cells["expression"] for row in sheet_rows],
        "category": [_parse_cell("category", row.cells.get("category", "")) for row in sheet_rows],
    }
    table = pa.table({name: to_arrow_strings(values) for name, values in columns.items()})
    # Duplicate rows of an export must keep their common key.
    keys = [
        row.key if ":" in row.key else computed_key
        for row, computed_key in zip(sheet_rows, compute_entry_keys(table).to_pylist(), strict=True)
    ]
    return build_snapshots(table, to_arrow_strings(keys))


def _drop_copied_keys(lexicon: ReviewedLexicon, sheet_rows: list[SheetRow]) -> list[SheetRow]:
    """Turn a row that was copied and typed over into a new entry, not a headword edit."""
    rows_by_key = defaultdict(list)
    for sheet_row in sheet_rows:
        rows_by_key[sheet_row.key].append(sheet_row)
    shared_keys = [key for key, group in rows_by_key.items() if key and len(group) > 1]
    original_expressions = {}
    for key, row in zip(shared_keys, lexicon.find_rows(to_arrow_strings(shared_keys)), strict=True):
        headword = lexicon.get_headword(row) if row >= 0 else None
        # Among equals, `max` returns the first row.
        original = max(
            rows_by_key[key],
            key=lambda copy: (_has_exported_headword(copy), copy.cells["expression"] == headword),
        )
        original_expressions[key] = original.cells["expression"]
    return [
        sheet_row
        if original_expressions.get(sheet_row.key) in (None, sheet_row.cells["expression"])
        else SheetRow("", "", None, _select_cells(sheet_row._replace(baseline=None)))
        for sheet_row in sheet_rows
    ]


def _has_exported_headword(sheet_row: SheetRow) -> bool:
    baseline = sheet_row.baseline
    return bool(baseline and baseline.has_value("expression", sheet_row.cells["expression"]))


def _check_key_alignment(sheet_rows: list[SheetRow], file_name: str) -> None:
    """Raise if the rows were sorted without their hidden columns, which would rename entries."""
    renamed_rows = [row for row in sheet_rows if row.baseline and not _has_exported_headword(row)]
    vacated_checksums = {
        checksum
        for row in renamed_rows
        if row.baseline
        for checksum in row.baseline.list_checksums("expression")
    }
    for sheet_row in renamed_rows:
        expression = sheet_row.cells["expression"]
        has_other_lemmas = not sheet_row.lemmas or f":{sheet_row.lemmas}" not in sheet_row.key
        if has_other_lemmas and hash_cell("expression", expression) in vacated_checksums:
            raise PhrasemeError(
                f"In {file_name}, {expression!r} has the key of another row, {sheet_row.key!r}: "
                "the rows were moved without the hidden columns key and baseline. Undo that, or "
                "delete those two columns."
            )
