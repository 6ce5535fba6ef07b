"""Restore the types of a lexicon's columns from the strings of a spreadsheet."""

import re
from collections.abc import Collection
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import (
    FORM_COUNTS_TYPE,
    HIDDEN_COLUMNS,
    REVIEW_COLUMNS,
    is_user_column,
)
from phraseme.formats.lexicons.measure_columns import MEASURE_NAME
from phraseme.runtime.arrays import match_regex

STRING_COLUMNS = (
    *("expression", "lemmas", "pattern", "category", "example", "document", "id", "acronym"),
    "full_form",
    *("aligned_source", "aligned_target", *REVIEW_COLUMNS, *HIDDEN_COLUMNS),
)
# A spreadsheet saves booleans in its own language.
TRUE_WORDS, FALSE_WORDS = "true|vrai|wahr", "false|faux|falsch"
FORM_WITH_COUNT = re.compile(r"(.+?) \((\d+)\)(?:; |$)")
TYPED_FORM = re.compile(r"\w; ")
# A number that is written back unchanged, unlike 007, 1.10 or 1,200.
CANONICAL_NUMBER = r"^-?(0|[1-9]\d{0,14})(\.\d*[1-9])?$|^$"
NUMERIC_CODE = r"^(\+|0\d)"


def infer_column_types(table: pa.Table, measure_names: Collection[str] | None = None) -> pa.Table:
    """Convert string columns to numbers, booleans and lists where every value allows it.

    `measure_names` are the columns that phraseme computed, if known. The numbers of any other
    column are converted only if they would be written back unchanged.
    """
    if measure_names is None:
        is_ranked = not {"count", "score"}.isdisjoint(table.column_names)
        measure_names = table.column_names if is_ranked else ()
    columns = {
        name: _infer_type(name, table[name].combine_chunks(), name in measure_names)
        for name in table.column_names
    }
    return pa.table(columns)


def _infer_type(name: str, strings: pa.Array, may_be_measure: bool) -> pa.Array:
    values = pc.if_else(pc.equal(strings, ""), None, strings)
    if name in STRING_COLUMNS or values.null_count == len(values):
        return strings
    if name in ("variants", "translations"):
        return _parse_form_counts(strings)
    if match_regex(strings, f"^(?:{TRUE_WORDS}|{FALSE_WORDS}|)$", ignore_case=True).all():
        return pc.match_substring_regex(values, TRUE_WORDS, ignore_case=True)
    with suppress(pa.ArrowInvalid):
        if name.startswith("word_counts"):
            return pc.cast(pc.split_pattern(values, " "), pa.list_(pa.int64()))
        if name.partition("_")[0] == "count":
            # Punctuation in an integer is a thousands separator, or starts zero decimals.
            return pc.cast(pc.replace_substring_regex(values, r"[.,]00?$|[\s\pZ,.']", ""), "int64")
        is_measure = may_be_measure and MEASURE_NAME.fullmatch(name)
        if not is_user_column(name) or (
            is_measure and not match_regex(strings, NUMERIC_CODE).any()
        ):
            return pc.cast(pc.replace_substring(values, ",", "."), pa.float64())
        if match_regex(strings, CANONICAL_NUMBER).all():
            return pc.cast(values, "float64" if match_regex(strings, r"\.").any() else "int64")
    return strings


def _parse_form_counts(strings: pa.Array) -> pa.Array:
    """Parse cells such as "took place (3); takes place (2)", unless any has other text."""
    lists = []
    for cell in strings.to_pylist():
        if cell and not cell.endswith(")"):
            return strings
        lists.append([(form, int(count)) for form, count in FORM_WITH_COUNT.findall(cell)])
        # In "instance; grappe (3)", the user has typed a form before the computed one.
        if cell and (not lists[-1] or any(TYPED_FORM.search(form) for form, _ in lists[-1])):
            return strings
    return pa.array(lists, FORM_COUNTS_TYPE)
