"""Carry a user's work over from a lexicon file into the table that replaces it.

This is a three-way merge, whose base is the checksums of the cells that phraseme wrote.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.language_names import normalize_label
from phraseme.formats.lexicons.columns import (
    HIDDEN_COLUMNS,
    REVIEW_COLUMNS,
    get_string_column,
    is_user_column,
    set_column,
)
from phraseme.formats.lexicons.decisions import ACCEPT, DECISION_BY_VALUE, get_decisions
from phraseme.formats.lexicons.type_inference import infer_column_types
from phraseme.formats.tables import format_column
from phraseme.lexicon.cell_checksums import CellChecksums, compute_checksums, is_read_only
from phraseme.lexicon.review.identity import match_entries
from phraseme.plurals import format_count
from phraseme.runtime.arrays import Array, find_indices, to_numpy

# A decision approves these values, so they stay although a new run may compute others.
APPROVED_COLUMNS = ("expression", "category")


@dataclass(frozen=True)
class MergeResult:
    """The table to write, the checksums of the cells that are not the user's, and warnings."""

    table: pa.Table
    checksums: CellChecksums
    warnings: list[str]


def merge_user_data(
    old_table: pa.Table,
    checksums: CellChecksums | None,
    new_table: pa.Table,
    file_name: str,
    may_hide_edits: bool,
    old_measures: Collection[str],
    new_measures: Collection[str],
) -> MergeResult:
    """Return `new_table` with the decisions, notes, edits, rows and columns of `old_table`.

    `may_hide_edits` means that the old file may have edits that `checksums` do not show.
    `old_measures` and `new_measures` are each table's result of `list_measure_columns`.

    Raises:
        PhrasemeError: If a cell was edited in the file, and `new_table` changes it differently.
    """
    new_rows = _match_rows(old_table, checksums, new_table)
    is_added = _find_added_rows(old_table, checksums)
    if not _has_values(new_table, "decision"):
        old_table = _accept_typed_rows(old_table, new_rows)
    user_columns = [
        name for name in old_table.column_names if _is_user_owned(name, checksums, old_measures)
    ]
    # For each column, the mask of the old cells that override the new ones.
    masks: dict[str, Array] = {}
    for name in old_table.column_names:
        is_user_owned = name in user_columns
        masks[name] = _find_edited_cells(old_table, checksums, name, is_added, is_user_owned)
        if name in old_measures and not is_user_owned:
            masks[name][:] = False
        elif not _has_values(new_table, name):
            masks[name] |= _is_filled(old_table, name) & is_user_owned
        elif is_user_owned:
            _check_conflicts(
                old_table, checksums, new_table, name, masks[name], new_rows, file_name
            )
    if may_hide_edits:
        masks["expression"] |= _find_typed_rows(old_table) & (new_rows < 0)
    has_user_data = np.any(list(masks.values()), axis=0)
    if not _has_values(new_table, "decision"):
        _mask_approved_values(old_table, may_hide_edits, new_table, new_rows, masks, file_name)
    for name in masks.keys() & {*HIDDEN_COLUMNS}:
        if name not in new_table.column_names:
            masks[name] = has_user_data & _is_filled(old_table, name)

    unlisted_rows = np.flatnonzero(has_user_data & (new_rows < 0))
    extra_names = [
        name
        for name, mask in masks.items()
        if mask.any() or (name in user_columns and name not in REVIEW_COLUMNS)
    ]
    columns = {
        name: _merge_column(old_table, new_table, name, masks.get(name), new_rows, unlisted_rows)
        for name in dict.fromkeys([*new_table.column_names, *extra_names])
    }
    new_checksums = _extend_checksums(
        CellChecksums.from_table(new_table, new_measures),
        old_table,
        unlisted_rows[~is_added[unlisted_rows]],
        masks,
    )
    warnings = []
    if len(unlisted_rows):
        entries = format_count(len(unlisted_rows), "entry", "entries")
        warnings.append(
            f"Kept {entries} that you added, edited or reviewed, and that the new lexicon does "
            f"not list, at the end of {file_name}."
        )
    if deleted_count := _count_restored_rows(checksums, old_table, new_table, new_rows):
        entries = format_count(deleted_count, "entry", "entries")
        warnings.append(
            f"The new lexicon lists {entries} that you deleted from {file_name}. To keep an "
            "entry out of exports, write reject under 'decision'."
        )
    return MergeResult(pa.table(columns), new_checksums, warnings)


def _is_filled(table: pa.Table, name: str) -> Array:
    return to_numpy(pc.not_equal(get_string_column(table, name), ""))


def _has_values(table: pa.Table, name: str) -> bool:
    return name in table.column_names and bool(_is_filled(table, name).any())


def _is_user_owned(name: str, checksums: CellChecksums | None, measures: Collection[str]) -> bool:
    """Tell whether a column's values come from a person, and never from discovery."""
    if not is_user_column(name):
        return name in REVIEW_COLUMNS
    if checksums:
        return name not in checksums.columns or checksums.columns[name] is not None
    return name not in measures


def _find_typed_rows(table: pa.Table) -> Array:
    """Return the mask of rows that lack the lemmas and count that discovery gives."""
    if not {"lemmas", "count"} <= {*table.column_names}:
        return np.zeros(len(table), bool)
    return np.asarray(~(_is_filled(table, "lemmas") | _is_filled(table, "count")))


def _find_added_rows(table: pa.Table, checksums: CellChecksums | None) -> Array:
    if checksums is None:
        return _find_typed_rows(table) | ("lemmas" not in table.column_names)
    return ~np.isin(compute_checksums(table), checksums.rows)


def _accept_typed_rows(old_table: pa.Table, new_rows: Array) -> pa.Table:
    """Accept the typed rows that discovery now finds, so that they outlive its next result."""
    mask = _find_typed_rows(old_table) & (new_rows >= 0) & ~_is_filled(old_table, "decision")
    if not mask.any():
        return old_table
    mask &= to_numpy(pc.equal(get_decisions(old_table), ""))
    decisions = pc.if_else(mask, ACCEPT, get_string_column(old_table, "decision"))
    return set_column(old_table, "decision", decisions)


def _find_edited_cells(
    table: pa.Table,
    checksums: CellChecksums | None,
    name: str,
    is_added: Array,
    is_user_owned: bool,
) -> Array:
    """Return the mask of the cells in a column that differ from what phraseme wrote."""
    is_filled = _is_filled(table, name)
    if checksums is None:
        return is_filled & (is_user_owned | (is_added & (not is_read_only(table, name))))
    if name not in checksums.columns:
        return is_filled & (name not in HIDDEN_COLUMNS)
    if (written := checksums.columns[name]) is None:
        return np.zeros(len(table), bool)
    return np.asarray(~np.isin(compute_checksums(table, name), written) & (is_filled | ~is_added))


def _match_rows(old_table: pa.Table, checksums: CellChecksums | None, new_table: pa.Table) -> Array:
    """Return the row of `new_table` for each old row, or -1."""
    # A row that was copied and typed over must not take the place of its original.
    no_rows = np.zeros(len(old_table), bool)
    is_renamed = _find_edited_cells(old_table, checksums, "expression", no_rows, False)
    order = np.argsort(is_renamed, kind="stable")
    tables = [old_table.take(order), new_table]
    # A category may have been edited, and the pattern gives the word class as well.
    if all({"pattern", "category"} <= {*table.column_names} for table in tables):
        tables = [table.drop_columns("category") for table in tables]
    new_rows = np.empty(len(old_table), np.int64)
    new_rows[order] = match_entries(*tables)

    # A typed row has no word class, so its expression alone identifies it.
    typed_rows = np.flatnonzero((new_rows < 0) & ~_is_filled(old_table, "pattern"))
    free_rows = np.setdiff1d(np.arange(len(new_table)), new_rows)
    indexes = find_indices(
        pc.utf8_lower(get_string_column(old_table, "expression").take(typed_rows)),
        pc.utf8_lower(get_string_column(new_table, "expression").take(free_rows)),
    )
    indexes, positions = np.unique(indexes, return_index=True)
    new_rows[typed_rows[positions[indexes >= 0]]] = free_rows[indexes[indexes >= 0]]
    return new_rows


def _mask_approved_values(
    old_table: pa.Table,
    may_hide_edits: bool,
    new_table: pa.Table,
    new_rows: Array,
    masks: dict[str, Array],
    file_name: str,
) -> None:
    """Add to `masks` the citation forms and categories of reviewed rows that would change.

    In a review export, or if `may_hide_edits`, any difference may be an edit.
    """
    is_decided = to_numpy(pc.not_equal(get_decisions(old_table, file_name), ""))
    may_be_edited = is_decided | _is_filled(old_table, "key") | may_hide_edits
    old_rows = np.flatnonzero(may_be_edited & (new_rows >= 0))
    for name in (*APPROVED_COLUMNS, *(["translations"] if may_hide_edits else [])):
        if name in masks:
            old_cells = get_string_column(old_table, name).take(old_rows)
            new_cells = get_string_column(new_table, name).take(new_rows[old_rows])
            differs = pc.and_(pc.not_equal(old_cells, new_cells), pc.not_equal(old_cells, ""))
            masks[name][old_rows] |= to_numpy(differs)


def _check_conflicts(
    old_table: pa.Table,
    checksums: CellChecksums | None,
    new_table: pa.Table,
    name: str,
    is_edited: Array,
    new_rows: Array,
    file_name: str,
) -> None:
    """Raise if both the file and `new_table` have changed a cell of a column, differently."""
    is_changed = _is_filled(new_table, name)
    if checksums and (written := checksums.columns.get(name)) is not None:
        is_changed &= ~np.isin(compute_checksums(new_table, name), written)
    old_rows = np.flatnonzero(is_edited & (new_rows >= 0))
    old_rows = old_rows[is_changed[new_rows[old_rows]]]
    old_cells = get_string_column(old_table, name).take(old_rows).to_pylist()
    new_cells = get_string_column(new_table, name).take(new_rows[old_rows]).to_pylist()
    for row, *cells in zip(old_rows.tolist(), old_cells, new_cells, strict=True):
        values = {cell.strip() for cell in cells}
        if name == "decision":
            values = {DECISION_BY_VALUE.get(normalize_label(value), value) for value in values}
        if len(values) > 1:
            raise PhrasemeError(
                f"{file_name} has {cells[0]!r} under {name!r} for {old_table['expression'][row]}, "
                f"and the new lexicon has {cells[1]!r}. Make them agree, or write another file."
            )


def _merge_column(
    old_table: pa.Table,
    new_table: pa.Table,
    name: str,
    mask: Array | None,
    new_rows: Array,
    unlisted_rows: Array,
) -> pa.Array:
    """Return a new column with the old cells of `mask`, followed by those of `unlisted_rows`."""
    data_type = (new_table if name in new_table.column_names else old_table)[name].type
    new_count = len(new_table)
    if name in new_table.column_names:
        new_cells = new_table[name].combine_chunks()
    else:
        new_cells = _build_empty_column(data_type, new_count)
    if mask is None:
        return pa.concat_arrays([new_cells, _build_empty_column(data_type, len(unlisted_rows))])
    overriding_rows = np.flatnonzero(mask & (new_rows >= 0))
    old_cells = old_table[name].combine_chunks().take(np.append(unlisted_rows, overriding_rows))
    indexes = np.arange(new_count + len(unlisted_rows))
    indexes[new_rows[overriding_rows]] = len(indexes) + np.arange(len(overriding_rows))
    return _concatenate_cells(name, new_cells, old_cells).take(indexes)


def _build_empty_column(data_type: pa.DataType, length: int) -> pa.Array:
    value: object = "" if data_type == pa.string() else [] if pa.types.is_list(data_type) else None
    return pa.array([value] * length, data_type)


def _concatenate_cells(name: str, new_cells: pa.Array, old_cells: pa.Array) -> pa.Array:
    """Concatenate in the new column's type if the old cells fit it, and else as strings."""
    if old_cells.type == new_cells.type:
        return pa.concat_arrays([new_cells, old_cells])
    old_strings = format_column(old_cells)
    if not pc.any(pc.not_equal(old_strings, "")).as_py():
        return pa.concat_arrays([new_cells, _build_empty_column(new_cells.type, len(old_cells))])
    if new_cells.type != pa.string():
        typed_cells = infer_column_types(pa.table({name: old_strings}))[name].combine_chunks()
        try:
            return pa.concat_arrays([new_cells, pc.cast(typed_cells, new_cells.type)])
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError, pa.ArrowTypeError):
            pass
    return pa.concat_arrays([format_column(new_cells), old_strings])


def _extend_checksums(
    checksums: CellChecksums, old_table: pa.Table, rows: Array, masks: dict[str, Array]
) -> CellChecksums:
    """Add the cells of old `rows` that are not the user's, so that a later run may update them."""
    columns = dict(checksums.columns)
    for name, values in checksums.columns.items():
        if values is not None:
            unedited_rows = rows[~masks[name][rows]] if name in masks else rows
            columns[name] = np.append(
                values, compute_checksums(old_table.take(unedited_rows), name)
            )
    return CellChecksums(
        np.append(checksums.rows, compute_checksums(old_table.take(rows))), columns
    )


def _count_restored_rows(
    checksums: CellChecksums | None, old_table: pa.Table, new_table: pa.Table, new_rows: Array
) -> int:
    """Count the new rows that phraseme had written to the file, and that it no longer has."""
    if checksums is None:
        return 0
    # A multiset, because a noun and a verb may have the same lemmas, and so the same checksum.
    deleted = Counter(checksums.rows.tolist()) - Counter(compute_checksums(old_table).tolist())
    unmatched = np.delete(compute_checksums(new_table), new_rows[new_rows >= 0])
    return (deleted & Counter(unmatched.tolist())).total()
