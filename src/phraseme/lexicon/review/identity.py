"""Entry identity across discovery runs: by lemmas and word class, or else by surface form."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import get_string_column, is_numeric_type
from phraseme.lexicon.review.store import SNAPSHOT_SCHEMA
from phraseme.runtime.arrays import (
    Array,
    find_indices,
    get_list_element,
    intern_values,
    join_columns,
    match_regex,
    replace_chars,
    to_arrow_strings,
    to_numpy,
)
from phraseme.tags import VERBAL_CATEGORIES

VERB, NOT_VERB = "verb", "other"


def get_float_column(table: pa.Table, name: str) -> Array:
    """Return a column as float64: all NaN if it is missing or not numeric."""
    if name not in table.column_names or not is_numeric_type(table[name].type):
        return np.full(len(table), np.nan)
    return to_numpy(table[name]).astype(float)


def has_form_counts(table: pa.Table, name: str = "variants") -> bool:
    """Return whether a column holds lists of (form, count) structs."""
    column_type = table[name].type if name in table.column_names else pa.null()
    return bool(pa.types.is_list(column_type) and pa.types.is_struct(column_type.value_type))


def get_variant_forms(table: pa.Table) -> pa.Array:
    """Return a list array with the forms of each entry's variants."""
    if not has_form_counts(table):
        return pa.ListArray.from_arrays(np.zeros(len(table) + 1, np.int32), to_arrow_strings([]))
    variants = table["variants"].combine_chunks()
    offsets = to_numpy(variants.offsets)
    return pa.ListArray.from_arrays(offsets - offsets[0], variants.flatten().field("form"))


def get_entry_lemmas(table: pa.Table) -> pa.Array:
    """Return each entry's lemmas, or its lowercased expression if it has none."""
    lemmas = get_string_column(table, "lemmas")
    is_missing = pc.equal(lemmas, "")
    if not pc.any(is_missing).as_py():
        return lemmas
    return pc.if_else(is_missing, pc.utf8_lower(get_string_column(table, "expression")), lemmas)


def compute_word_classes(table: pa.Table) -> pa.Array:
    """Return VERB or NOT_VERB for each entry.

    Finer classes would not do: the category of the same words varies between runs.
    """
    pattern_ids, patterns = intern_values(get_string_column(table, "pattern"))
    category_indexes = find_indices(
        get_string_column(table, "category"),
        to_arrow_strings([*VERBAL_CATEGORIES, "other", "word", ""]),
    )
    is_uncategorized = category_indexes >= len(VERBAL_CATEGORIES)
    has_verbal_pattern = match_regex(patterns, r"^(PRON )*(VERB|AUX)\b")[pattern_ids]
    is_verb = np.where(is_uncategorized, has_verbal_pattern, category_indexes >= 0)
    return to_arrow_strings([NOT_VERB, VERB]).take(is_verb.astype(np.int8))


def compute_entry_keys(table: pa.Table) -> pa.Array:
    """Return a unique key for each entry, such as `verb:take off`. A `key` column has priority."""
    keys = join_columns(compute_word_classes(table), ":", get_entry_lemmas(table))
    if "key" in table.column_names:
        exported_keys = get_string_column(table, "key")
        keys = pc.if_else(match_regex(exported_keys, r"^\w+:"), exported_keys, keys)
    key_ids, distinct_keys = intern_values(keys)
    if len(distinct_keys) == len(keys):
        return keys
    # Entries that share their lemmas are distinguished by expression, and then by row order.
    is_duplicate = np.bincount(key_ids)[key_ids] > 1
    extended_keys = join_columns(keys, ":", get_string_column(table, "expression"))
    key_counts: Counter[str] = Counter()
    unique_keys = []
    for key in extended_keys.filter(is_duplicate).to_pylist():
        key_counts[key] += 1
        unique_keys.append(key if key_counts[key] == 1 else f"{key}:{key_counts[key]}")
    return pc.replace_with_mask(keys, pa.array(is_duplicate), to_arrow_strings(unique_keys))


def build_snapshots(table: pa.Table, keys: pa.Array, run_id: str = "") -> pa.Table:
    """Return the entries of `table` in SNAPSHOT_SCHEMA."""
    counts = get_float_column(table, "count")
    text_names = ("expression", "pattern", "category", "example")
    columns = {name: get_string_column(table, name) for name in text_names} | {
        "key": keys,
        "lemmas": get_entry_lemmas(table),
        "word_class": compute_word_classes(table),
        "forms": pc.binary_join(get_variant_forms(table), "\n"),
        "count": pa.array(np.nan_to_num(counts).astype(np.int64), mask=np.isnan(counts)),
        "run": pa.repeat(run_id, len(table)),
    }
    return pa.table(columns, SNAPSHOT_SCHEMA)


def match_entries(old_table: pa.Table, new_table: pa.Table) -> Array:
    """Return the row of `new_table` that is each entry of `old_table`, or -1. No row repeats."""
    old_keys = compute_entry_keys(old_table)
    rows = find_indices(old_keys, compute_entry_keys(new_table)).astype(np.int64)
    is_unmatched = rows < 0
    if is_unmatched.any():
        is_available = np.ones(len(new_table), bool)
        is_available[rows[~is_unmatched]] = False
        snapshots = build_snapshots(old_table.filter(is_unmatched), old_keys.filter(is_unmatched))
        rows[is_unmatched] = match_snapshots(snapshots, new_table, is_available)
    return rows


def match_snapshots(snapshots: pa.Table, table: pa.Table, is_available: Array) -> Array:
    """Return the row of each snapshot whose key has changed, as with another tagger, or -1.

    An available row matches if it has the same word class, and its headword or its most frequent
    variant is one of the snapshot's forms.
    """
    form_lines = join_columns(
        get_string_column(snapshots, "expression"), "\n", get_string_column(snapshots, "forms")
    )
    form_lists = pc.split_pattern(pc.utf8_rtrim(form_lines, "\n"), "\n")
    snapshot_indexes = to_numpy(pc.list_parent_indices(form_lists))
    query_forms = _normalize_forms(form_lists.flatten())
    query_classes = get_string_column(snapshots, "word_class").take(snapshot_indexes)

    matched_rows, is_available = np.full(len(snapshots), -1), is_available.copy()
    top_variants = get_list_element(get_variant_forms(table), 0)
    for row_forms in (get_string_column(table, "expression"), top_variants):
        rows = find_rows_by_form(
            query_forms, query_classes, _normalize_forms(row_forms), table, is_available
        )
        for snapshot_index, row in zip(snapshot_indexes[rows >= 0], rows[rows >= 0], strict=True):
            if matched_rows[snapshot_index] < 0 and is_available[row]:
                matched_rows[snapshot_index], is_available[row] = row, False
    return matched_rows


def find_rows_by_form(
    query_forms: pa.Array,
    query_classes: pa.Array,
    row_forms: pa.Array,
    table: pa.Table,
    is_available: Array | bool = True,
) -> Array:
    """Return the first available row of `table` with each query's form and word class, or -1."""
    rows = np.flatnonzero((find_indices(row_forms, query_forms) >= 0) & is_available)
    class_columns = table.select([n for n in ("category", "pattern") if n in table.column_names])
    row_classes = (
        compute_word_classes(class_columns.take(rows)) if class_columns.num_columns else NOT_VERB
    )
    indexes = find_indices(
        join_columns(query_classes, ":", query_forms),
        join_columns(row_classes, ":", row_forms.take(rows)),
    )
    return np.asarray(np.append(rows, -1)[indexes])


def _normalize_forms(forms: pa.Array) -> pa.Array:
    return replace_chars(pc.utf8_lower(forms), {"-": " "})
