"""A lexicon under review: its rows, and the current review of each."""

import json
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import get_string_column
from phraseme.lexicon.review.identity import (
    VERB,
    build_snapshots,
    compute_entry_keys,
    find_rows_by_form,
    get_float_column,
    has_form_counts,
    match_snapshots,
)
from phraseme.lexicon.review.store import (
    SNAPSHOT_SCHEMA,
    DecisionStore,
    EntryReview,
    FieldChange,
    ImportedCell,
)
from phraseme.runtime.arrays import Array, find_indices, join_columns, to_arrow_strings, to_numpy

if TYPE_CHECKING:
    from phraseme.lexicon.lexicon import Lexicon

# An entry is REMOVED if the lexicon lacks it and its whole review has been undone.
STATUSES = ("", "accept", "reject", "skip", "merged", "gone")
UNDECIDED, ACCEPT, REJECT, SKIP, MERGED, REMOVED = range(len(STATUSES))
EMPTY_REVIEW = EntryReview()
#: The lexicon columns that a review overrides, and the field of EntryReview that overrides each.
OVERRIDE_FIELDS = {"expression": "headword", "category": "new_category"}
MAX_SLICED_ROWS = 200


class Conflict(NamedTuple):
    """A cell that was changed both in a file and in the review. The review's value is in effect.

    Attributes:
        key: The entry's key.
        expression: The entry's headword in the review.
        field: The column's name, such as "decision" or "note".
        review_value: The value in the review.
        file_value: The value in the file.
        file_name: The file's name.
        source: The store's identifier for the file.
    """

    key: str
    expression: str
    field: str
    review_value: str
    file_value: str
    file_name: str
    source: str

    def __str__(self) -> str:
        return (
            f"Conflict in the {self.field} of {self.expression!r}: {self.file_name} has "
            f"{self.file_value!r}, but the review has {self.review_value!r}, which is kept."
        )


class ReviewedLexicon:
    """The lexicon's rows, followed by a row for each entry that only the store has.

    Attributes:
        status: int8[row count], an index into STATUSES.
        edits: By row, the reviews that hold more than a decision. A headword or category that
            equals the lexicon's is empty here.
        conflicts: The unresolved conflicts of the files read since the review was opened.
    """

    def __init__(self, lexicon: "Lexicon", store: DecisionStore) -> None:
        self.lexicon = lexicon
        self.store = store
        self.revision = 0
        self.run_id = _compute_run_id(lexicon)
        self.table = lexicon.table
        self.lexicon_row_count = len(lexicon.table)
        self.keys = compute_entry_keys(self.table)
        self.status = np.zeros(self.lexicon_row_count, np.int8)
        self.counts = get_float_column(self.table, "count")
        self.scores = get_float_column(self.table, "score")
        self.edits: dict[int, EntryReview] = {}
        self.conflicts: list[Conflict] = []
        self.refresh()

    def __len__(self) -> int:
        return len(self.status)

    def close(self) -> None:
        self.store.close()

    def get_row(self, key: object) -> int:
        """Return the row of `key`, or raise PhrasemeError."""
        row = pc.index(self.keys, key).as_py() if isinstance(key, str) else -1
        if row < 0:
            raise PhrasemeError(f"The entry {key!r} is no longer in the lexicon. Reload the page.")
        return int(row)

    def find_rows(self, keys: pa.Array) -> Array:
        """Return the row of each key, or -1."""
        return _find_first_indices(keys, self.keys)

    def match_rows(self, snapshots: pa.Table) -> Array:
        """Return the row of each snapshot, by its key or else by its headword, or -1."""
        rows = self.find_rows(get_string_column(snapshots, "key"))
        is_unmatched = rows < 0
        if not is_unmatched.any():
            return rows
        expressions, word_classes, categories, patterns, lemmas = (
            get_string_column(snapshots, name).filter(is_unmatched)
            for name in ("expression", "word_class", "category", "pattern", "lemmas")
        )
        query_forms = pc.utf8_lower(expressions)
        # Without a word class, the best-ranked entry with the same headword matches.
        lacks_class = to_numpy(pc.equal(join_columns(categories, patterns), ""))
        matched_rows = np.full(len(query_forms), -1)
        for headwords in (
            self.get_edited_column("expression", "headword"),
            get_string_column(self.table, "expression"),
        ):
            row_forms = pc.utf8_lower(headwords)
            form_rows = np.where(
                lacks_class,
                _find_first_indices(query_forms, row_forms),
                find_rows_by_form(query_forms, word_classes, row_forms, self.table),
            )
            matched_rows = np.where(matched_rows < 0, form_rows, matched_rows)
        verb_rows = self.find_rows(join_columns(VERB, ":", lemmas))
        rows[is_unmatched] = np.where(lacks_class & (matched_rows < 0), verb_rows, matched_rows)
        return rows

    def take(self, rows: Sequence[int] | Array) -> pa.Table:
        """Return rows of the table, without the review applied."""
        if len(rows) <= MAX_SLICED_ROWS:  # `Table.take` would first concatenate all chunks.
            slices = [self.table.slice(int(row), 1) for row in rows]
            return pa.concat_tables(slices or [self.table.slice(0, 0)])
        return self.table.take(np.asarray(rows, np.int64))

    def get_review(self, row: int) -> EntryReview:
        return self.edits.get(row, EMPTY_REVIEW)

    def get_headword(self, row: int) -> str:
        return self.get_review(row).headword or str(self.table["expression"][row])

    def get_cells(self, row: int) -> dict[str, str]:
        """Return the row's edited values of other columns, by column name."""
        return dict(json.loads(self.get_review(row).cells or "{}"))

    def get_edited_column(self, column: str, field: str) -> pa.Array:
        """Return `column` as strings, overridden by `field` of each review that sets it."""
        overrides = {
            row: value for row, review in self.edits.items() if (value := getattr(review, field))
        }
        return replace_rows(get_string_column(self.table, column), overrides)

    def get_merges(self) -> dict[int, list[int]]:
        """Return the rows merged into each target row, directly or through other merges."""
        target_keys = {
            row: review.merged_into for row, review in self.edits.items() if review.merged_into
        }
        if not target_keys:
            return {}
        target_rows = self.find_rows(to_arrow_strings(target_keys.values())).tolist()
        targets = dict(zip(target_keys, target_rows, strict=True))
        merges: dict[int, list[int]] = {}
        for row in sorted(targets):
            chain = [row]
            while (target := targets.get(chain[-1], -1)) >= 0 and target not in chain:
                chain.append(target)
            if len(chain) > 1:
                merges.setdefault(chain[-1], []).append(row)
        return merges

    def join_notes(self, rows: Iterable[int]) -> str:
        """Return the notes of `rows`, one below the other, without repeating any."""
        notes: list[str] = []
        for row in rows:
            note = self.get_review(row).note
            if note and not any(f"\n{note}\n" in f"\n{earlier}\n" for earlier in notes):
                notes.append(note)
        return "\n".join(notes)

    def get_snapshots(self, rows: Sequence[int] | Array) -> pa.Table:
        keys = self.keys.take(np.asarray(rows, np.int64))
        return build_snapshots(self.take(rows), keys, self.run_id)

    def resolve_merge(self, row: int) -> int:
        """Return the row that `row` is merged into, or else `row` itself."""
        return next((target for target, rows in self.get_merges().items() if row in rows), row)

    def set_occurrences(self, row: int, count: int, example: str) -> None:
        """Store the current `count` and `example` of an appended row. No undo reverts them."""
        snapshot = self.get_snapshots([row]).to_pylist()[0] | {"count": count, "example": example}
        snapshots = pa.Table.from_pylist([snapshot], SNAPSHOT_SCHEMA)
        self.store.commit_action(None, snapshots, [])
        new_row = _convert_snapshots(snapshots, self.table)
        self.table = pa.concat_tables([self.table[:row], new_row, self.table[row + 1 :]])
        self.counts[row] = count

    def commit_action(
        self,
        label: str | None,
        snapshots: pa.Table,
        changes: list[FieldChange],
        imported_cells: Iterable[ImportedCell] = (),
    ) -> int:
        """Call `DecisionStore.commit_action`, and return the number of changed entries."""
        self.store.commit_action(label, snapshots, changes, imported_cells)
        return self.refresh()

    def refresh(self) -> int:
        """Load the reviews that any process has changed in the store, and return their number."""
        reviews, revision = self.store.read_reviews_since(self.revision)
        if not reviews:
            return 0
        keys, values = list(reviews), list(reviews.values())
        rows = self.find_rows(to_arrow_strings(keys))
        self._set_reviews(rows, values)

        # A merge target needs a row even if it has no review.
        unlisted_keys = [keys[index] for index in np.flatnonzero(rows < 0) if any(values[index])]
        target_keys = [review.merged_into for review in values if review.merged_into]
        needed_keys = to_arrow_strings(dict.fromkeys(unlisted_keys + target_keys))
        if len(needed_keys):
            missing_keys = needed_keys.filter(self.find_rows(needed_keys) < 0).to_pylist()
            if missing_keys:
                new_rows = self._assign_rows(self.store.read_snapshots(missing_keys))
                self._set_reviews(new_rows, [reviews.get(k, EMPTY_REVIEW) for k in missing_keys])
        self._update_removed_rows()
        self.revision = revision
        return len(reviews)

    def _set_reviews(self, rows: Array, reviews: list[EntryReview]) -> None:
        """Update `status` and `edits`. A row of -1 is skipped."""
        detailed_reviews = {}
        for row, review in zip(rows.tolist(), reviews, strict=True):
            if row >= 0:
                self.status[row] = MERGED if review.merged_into else STATUSES.index(review.decision)
                self.edits.pop(row, None)
                if any(review[1:]):
                    detailed_reviews[row] = review
        if not detailed_reviews:
            return
        # Every accepted entry stores its headword and category. Dropping those that equal the
        # lexicon's keeps `edits` small, which each request of the page iterates over.
        table = self.take(list(detailed_reviews))
        expressions, categories = (get_string_column(table, n).to_pylist() for n in OVERRIDE_FIELDS)
        for (row, review), expression, category in zip(
            detailed_reviews.items(), expressions, categories, strict=True
        ):
            edit = review._replace(
                headword="" if review.headword == expression else review.headword,
                new_category="" if review.new_category == category else review.new_category,
            )
            if any(edit[1:]):
                self.edits[row] = edit

    def _update_removed_rows(self) -> None:
        """Mark as REMOVED the appended rows that have no review and are no merge target."""
        if len(self) == self.lexicon_row_count:
            return
        appended_rows = np.arange(self.lexicon_row_count, len(self))
        is_in_use = np.isin(appended_rows, [*self.edits, *self.get_merges()])
        status = self.status[self.lexicon_row_count :]
        is_undecided = np.isin(status, [UNDECIDED, REMOVED])
        status[is_undecided] = np.where(is_in_use[is_undecided], UNDECIDED, REMOVED)

    def _assign_rows(self, snapshots: pa.Table) -> Array:
        """Return a row for each snapshot: a matching row without a review, or an appended one."""
        is_available = self.status[: self.lexicon_row_count] == UNDECIDED
        used_rows = (*self.edits, *self.get_merges())
        is_available[[row for row in used_rows if row < self.lexicon_row_count]] = False
        rows = match_snapshots(snapshots, self.lexicon.table, is_available)
        keys, is_new = get_string_column(snapshots, "key"), rows < 0

        # A matched row takes the stored key, so that older exports still identify it.
        stored_keys = dict(
            zip(rows[~is_new].tolist(), keys.filter(~is_new).to_pylist(), strict=True)
        )
        self.keys = pa.concat_arrays([replace_rows(self.keys, stored_keys), keys.filter(is_new)])

        new_entries = snapshots.filter(is_new)
        rows[is_new] = len(self) + np.arange(len(new_entries))
        self.table = pa.concat_tables([self.table, _convert_snapshots(new_entries, self.table)])
        self.status = np.append(self.status, np.zeros(len(new_entries), np.int8))
        self.counts = np.append(self.counts, get_float_column(new_entries, "count"))
        self.scores = np.append(self.scores, np.full(len(new_entries), np.nan))
        return rows


def replace_rows(column: pa.Array, values_by_row: Mapping[int, object]) -> pa.Array:
    """Return a copy of `column` with new values in some rows."""
    if not values_by_row:
        return column
    indexes = np.arange(len(column))
    indexes[list(values_by_row)] = len(column) + np.arange(len(values_by_row))
    new_values = pa.array(list(values_by_row.values()), column.type)
    return pa.concat_arrays([column, new_values]).take(indexes)


def _compute_run_id(lexicon: "Lexicon") -> str:
    """Return a checksum that changes with the corpus size, the settings or the version."""
    provenance = [lexicon.about.get(name) for name in ("phraseme", "words", "settings")]
    return f"{zlib.crc32(json.dumps(provenance, sort_keys=True, default=str).encode()):08x}"


def _find_first_indices(queries: pa.Array, values: pa.Array) -> Array:
    """Like `find_indices`, but faster for few `queries`, since `values` is never hashed."""
    rows = np.flatnonzero(find_indices(values, queries) >= 0)
    return np.asarray(np.append(rows, -1)[find_indices(queries, values.take(rows))])


def _convert_snapshots(snapshots: pa.Table, table: pa.Table) -> pa.Table:
    """Return `snapshots` in the schema of the lexicon `table`."""

    def build_column(field: pa.Field) -> pa.Array:
        is_shared = field.name in ("key", "lemmas", "expression", "pattern", "category", "example")
        if (is_shared or field.name == "count") and not pa.types.is_null(field.type):
            return pc.cast(snapshots[field.name], field.type)
        if field.name == "variants" and has_form_counts(table):
            variants = [
                [{"form": form, "count": 0} for form in forms.splitlines()]
                for forms in get_string_column(snapshots, "forms").to_pylist()
            ]
            return pa.array(variants, field.type)
        empty_value: object = (
            "" if pa.types.is_string(field.type) else [] if pa.types.is_list(field.type) else None
        )
        return pa.repeat(pa.scalar(empty_value, field.type), len(snapshots))

    return pa.table(list(map(build_column, table.schema)), table.schema)
