"""A reviewer's operations on entries. Each is one action in the undo history."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError, require_choice
from phraseme.formats.lexicons.termbase_columns import join_terms
from phraseme.lexicon.review.entry_cells import EntryCells
from phraseme.lexicon.review.identity import build_snapshots, compute_entry_keys
from phraseme.lexicon.review.state import (
    ACCEPT,
    MERGED,
    OVERRIDE_FIELDS,
    REJECT,
    REMOVED,
    SKIP,
    UNDECIDED,
    ReviewedLexicon,
)
from phraseme.lexicon.review.store import FieldChange
from phraseme.runtime.arrays import Array, to_numpy

DECISION_LABELS = {"accept": "accept", "reject": "reject", "skip": "skip", "": "reopen"}
MAX_TEXT_LENGTH = 10_000


def set_decision(lexicon: ReviewedLexicon, rows: list[int] | Array, decision: str) -> None:
    """Accept, reject or skip `rows`, or reopen them with an empty `decision`."""
    require_choice("decision", decision, DECISION_LABELS)
    snapshots = lexicon.get_snapshots(rows)
    if decision == "accept":
        changes = _build_acceptance(lexicon, rows, snapshots)
    else:
        changes = [(key, "decision", decision) for key in snapshots["key"].to_pylist()]
    subject = f"“{lexicon.get_headword(rows[0])}”" if len(rows) == 1 else f"{len(rows):,} entries"
    lexicon.commit_action(f"{DECISION_LABELS[decision]} {subject}", snapshots, changes)


def update_entry(lexicon: ReviewedLexicon, row: int, values: Mapping[str, Any]) -> None:
    """Set the `headword`, `category` or `note` in `values`, and its `cells`, by header.

    An empty headword or category restores the lexicon's.
    """
    snapshots, review = lexicon.get_snapshots([row]), lexicon.get_review(row)
    snapshot = snapshots.to_pylist()[0]
    changes = []
    for name, column in (("headword", "expression"), ("category", "category")):
        if name in values:
            field = OVERRIDE_FIELDS[column]
            value = " ".join(_validate_text(name, values[name]).split()) or snapshot[column]
            if value != (getattr(review, field) or snapshot[column]):
                changes.append((snapshot["key"], field, value))
    if "note" in values:
        changes.append((snapshot["key"], "note", _validate_text("note", values["note"]).strip()))
    if "cells" in values:
        cells = {
            _validate_text("column name", header): _validate_text(header, text)
            for header, text in values["cells"].items()
        }
        changes += EntryCells(lexicon).build_changes(row, cells)
    lexicon.commit_action(f"edit “{lexicon.get_headword(row)}”", snapshots, changes)


def toggle_translation(lexicon: ReviewedLexicon, row: int, form: str, forbid: bool) -> bool:
    """Append `form` to the approved translations, or with `forbid` to the forbidden ones.

    If it is there already, remove it. Return whether it was appended.
    """
    cells = EntryCells(lexicon)
    lists = cells.get_targets(row)
    is_appended = form not in lists[forbid]
    new_lists = [[term for term in terms if term != form] for terms in lists]
    if is_appended:
        new_lists[forbid].append(form)
    values = dict(zip(cells.columns.main_target, map(join_terms, new_lists), strict=True))
    verb = ("forbid" if forbid else "approve") if is_appended else "withdraw"
    changes = cells.build_changes(row, values)
    lexicon.commit_action(f"{verb} “{form}”", lexicon.get_snapshots([row]), changes)
    return is_appended


def merge_entry(
    lexicon: ReviewedLexicon, row: int, target: int | None, confirmed: bool = False
) -> str | None:
    """Merge `row` into the row `target`, or separate it again if `target` is None.

    Returns:
        None once done. If an accepted entry would become part of a rejected one and `confirmed`
        is false, nothing changes, and the result is the question to ask the user.
    """
    key, headword = str(lexicon.keys[row]), lexicon.get_headword(row)
    if target is None:
        snapshots = lexicon.get_snapshots([row])
        lexicon.commit_action(f"separate “{headword}”", snapshots, [(key, "merged_into", "")])
        return None
    if target == row or lexicon.get_review(target).merged_into:
        raise PhrasemeError("An entry cannot be merged into itself, or into one already merged.")
    target_headword = lexicon.get_headword(target)
    changes = [(key, "merged_into", str(lexicon.keys[target]))]
    # An export has no row for a merged entry, so its definition and the like move to the target.
    changes += EntryCells(lexicon).build_merge_changes(row, target)
    if _is_accepted(lexicon, row):
        if lexicon.status[target] == REJECT and not confirmed:
            return (
                f"“{headword}” is accepted, but “{target_headword}” is rejected. Merging removes "
                f"“{headword}” from the accepted entries. Merge them?"
            )
        # An accepted entry must not leave the glossary by joining an undecided one.
        if lexicon.status[target] in (UNDECIDED, SKIP):
            changes += _build_acceptance(lexicon, [target], lexicon.get_snapshots([target]))
    label = f"merge “{headword}” into “{target_headword}”"
    lexicon.commit_action(label, lexicon.get_snapshots([row, target]), changes)
    return None


def find_existing_entry(lexicon: ReviewedLexicon, entry: Mapping[str, Any]) -> int | None:
    """Return the row that `add_entry` would accept, or None if `entry` is new."""
    (row,) = lexicon.match_rows(_build_entry_snapshot(lexicon, entry))
    return lexicon.resolve_merge(int(row)) if row >= 0 and lexicon.status[row] != REMOVED else None


def find_duplicate_headword(lexicon: ReviewedLexicon, row: int, headword: str) -> int | None:
    """Return another entry that has `headword` in any letter case, if `row` does not have it."""
    query = " ".join(_validate_text("headword", headword).split())
    query = query or str(lexicon.table["expression"][row])
    if query.lower() == lexicon.get_headword(row).lower():
        return None
    headwords = pc.utf8_lower(lexicon.get_edited_column("expression", "headword"))
    is_duplicate = to_numpy(pc.equal(headwords, query.lower())) & (lexicon.status < MERGED)
    return next(map(int, np.flatnonzero(is_duplicate)), None)


def add_entry(lexicon: ReviewedLexicon, entry: Mapping[str, Any]) -> str:
    """Accept an expression that discovery missed, and return its key.

    If the lexicon has the expression after all, that entry is accepted, or the one that it is
    merged into.
    """
    if (existing_row := find_existing_entry(lexicon, entry)) is not None:
        set_decision(lexicon, [existing_row], "accept")
        return str(lexicon.keys[existing_row])
    snapshots = _build_entry_snapshot(lexicon, entry)
    (row,) = lexicon.match_rows(snapshots)
    key = str(snapshots["key"][0] if row < 0 else lexicon.keys[row])
    snapshots = snapshots.set_column(0, "key", [[key]])
    changes = [(key, "decision", "accept"), (key, "added", "yes")]
    changes += [(key, field, str(snapshots[name][0])) for name, field in OVERRIDE_FIELDS.items()]
    lexicon.commit_action(f"add “{entry['expression']}”", snapshots, changes)
    return key


def validate_expression(value: object) -> str:
    """Return a typed expression with its whitespace normalized, or raise PhrasemeError."""
    if not (expression := " ".join(_validate_text("expression", value).split())):
        raise PhrasemeError("Type the expression to add.")
    return expression


def _build_entry_snapshot(lexicon: ReviewedLexicon, entry: Mapping[str, Any]) -> pa.Table:
    table = pa.Table.from_pylist([entry])
    return build_snapshots(table, compute_entry_keys(table), lexicon.run_id)


def _is_accepted(lexicon: ReviewedLexicon, row: int) -> bool:
    """Return whether `row` is accepted or, if it is merged, was accepted before that."""
    return bool(lexicon.status[row] == ACCEPT) or lexicon.get_review(row).decision == "accept"


def _build_acceptance(
    lexicon: ReviewedLexicon, rows: Sequence[int] | Array, snapshots: pa.Table
) -> list[FieldChange]:
    """Return changes that accept `rows` and store the approved values, so no rerun alters them."""
    keys = snapshots["key"].to_pylist()
    changes = [(key, "decision", "accept") for key in keys]
    for column, field in OVERRIDE_FIELDS.items():
        for row, key, value in zip(rows, keys, snapshots[column].to_pylist(), strict=True):
            if not getattr(lexicon.get_review(row), field):
                changes.append((key, field, value))
    return changes


def _validate_text(name: str, value: object) -> str:
    if not isinstance(value, str) or len(value) > MAX_TEXT_LENGTH:
        raise PhrasemeError(f"The {name} must be text of at most {MAX_TEXT_LENGTH:,} characters.")
    # SQLite rejects a lone surrogate, which a paste that splits an emoji leaves behind.
    return value.encode(errors="replace").decode()
