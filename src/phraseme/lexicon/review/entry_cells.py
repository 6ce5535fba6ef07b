"""Reading and editing an entry's termbase cells, and those of the user's own columns."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import get_string_column, is_user_column
from phraseme.formats.lexicons.concepts import parse_form_counts
from phraseme.formats.lexicons.decisions import list_decision_columns
from phraseme.formats.lexicons.termbase_columns import (
    DETAILS_COLUMN,
    TermbaseColumns,
    find_termbase_columns,
    join_terms,
    split_terms,
)
from phraseme.formats.sheets import normalize_header
from phraseme.lexicon.review.change_set import serialize_cells
from phraseme.lexicon.review.sheet import list_editable_columns
from phraseme.lexicon.review.state import ReviewedLexicon
from phraseme.lexicon.review.store import FieldChange

# Every entry can have these, even if the lexicon has no such column yet.
STANDARD_FIELDS = ("definition", "acronym", "synonyms", "deprecated")
# Discovery fills these in, and they are no part of what a user records about a concept.
EVIDENCE_COLUMNS = ("example", "translations")


class EntryCells:
    """The cells of a review's entries, by header, with the edits in effect."""

    def __init__(self, lexicon: ReviewedLexicon) -> None:
        self._lexicon = lexicon
        table, about = lexicon.lexicon.table, lexicon.lexicon.about
        self.columns: TermbaseColumns = find_termbase_columns(table, about)
        field_headers = [self.columns.fields.get(name, name) for name in STANDARD_FIELDS]
        excluded = {*EVIDENCE_COLUMNS, DETAILS_COLUMN, *list_decision_columns(table)}
        user_headers = [
            name for name in list_editable_columns(table, about) if name not in excluded
        ]
        self._file_headers = [*field_headers, *self.columns.target_headers, *user_headers]

    def list_headers(self) -> list[str]:
        """Return the editable columns, including those that only the review has."""
        lexicon = self._lexicon
        rows = (row for row, review in lexicon.edits.items() if review.cells)
        stored = (name for row in rows for name in lexicon.get_cells(row) if is_user_column(name))
        return list(dict.fromkeys([*self._file_headers, *stored]))

    def get_values(self, row: int) -> dict[str, str]:
        """Return the row's non-empty cells, and those of EVIDENCE_COLUMNS."""
        entry = self._lexicon.take([row])
        headers = [h for h in (*self._file_headers, *EVIDENCE_COLUMNS) if h in entry.column_names]
        values = {header: str(get_string_column(entry, header)[0]) for header in headers}
        return {
            name: text for name, text in (values | self._lexicon.get_cells(row)).items() if text
        }

    def get_targets(self, row: int) -> tuple[list[str], list[str]]:
        """Return the approved and the forbidden translations in the main target language."""
        return self._parse_targets(self.get_values(row))

    def list_best_translations(self, rows: Sequence[int]) -> list[tuple[str, bool]]:
        """Return each row's first translation that is not forbidden, and whether it is approved."""
        table, headers = self._lexicon.take(rows), (*self.columns.main_target, "translations")
        columns = [get_string_column(table, header).to_pylist() for header in headers]
        translations = []
        for row, *cells in zip(rows, *columns, strict=True):
            values = dict(zip(headers, cells, strict=True)) | self._lexicon.get_cells(row)
            approved, forbidden = self._parse_targets(values)
            proposals = (form for form, _ in parse_form_counts(values["translations"]))
            forms = approved or [form for form in proposals if form not in forbidden]
            translations.append((forms[0] if forms else "", bool(approved)))
        return translations

    def _parse_targets(self, values: Mapping[str, str]) -> tuple[list[str], list[str]]:
        headers = self.columns.main_target
        proposals = parse_form_counts(values.get("translations", ""))
        typed_forms = [form for form, count in proposals if not count]
        forbidden = split_terms(values.get(headers.forbidden, ""))
        approved = split_terms(values.get(headers.approved, "")) or typed_forms
        return [form for form in approved if form not in forbidden], forbidden

    def build_changes(self, row: int, values: Mapping[str, str]) -> list[FieldChange]:
        """Return the change that writes `values`, by header. A new header adds a column.

        Raises:
            PhrasemeError: For a header that is blank, or is that of a computed column.
        """
        lexicon, current_values = self._lexicon, self.get_values(row)
        headers = {normalize_header(header): header for header in self.list_headers()}
        cells = lexicon.get_cells(row)
        for name, text in values.items():
            header = name if name in headers.values() else headers.get(normalize_header(name))
            header = header or self._validate_new_header(name)
            is_list = header in self.columns.list_headers
            value = join_terms(split_terms(text)) if is_list else text.strip()
            if value != current_values.get(header, ""):
                cells[header] = value
        return [(str(lexicon.keys[row]), "cells", serialize_cells(cells))]

    def build_merge_changes(self, row: int, target: int) -> list[FieldChange]:
        """Return the change that adds the cells of `row` to those of its merge `target`."""
        target_values, values = self.get_values(target), {}
        for header, text in self.get_values(row).items():
            target_text = target_values.get(header, "")
            if header in self.columns.list_headers or (
                header not in EVIDENCE_COLUMNS and f"\n{text}\n" not in f"\n{target_text}\n"
            ):
                values[header] = f"{target_text}\n{text}"
        return self.build_changes(target, values)

    def _validate_new_header(self, name: str) -> str:
        header = " ".join(name.split())
        lexicon_headers = map(normalize_header, self._lexicon.table.column_names)
        is_taken = normalize_header(header) in {DETAILS_COLUMN, *lexicon_headers}
        # Under a header such as "Keep", any other word than yes or no would stop every export.
        holds_decisions = list_decision_columns(pa.table({header: ["any text"]}))
        if (
            not header
            or is_taken
            or holds_decisions
            or not is_user_column(normalize_header(header))
        ):
            raise PhrasemeError(f"A new column cannot be named {header!r}. Choose another name.")
        return header
