"""Validate what was read from a lexicon file, which may contain anything."""

import json
from typing import Any
from unicodedata import normalize

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import (
    Metadata,
    get_string_column,
    is_numeric_type,
    set_column,
)
from phraseme.formats.tables import format_column
from phraseme.runtime.arrays import map_where, match_regex

REQUIRED_STRING_COLUMNS = ("expression", "lemmas", "pattern", "category")
METADATA_TYPES: dict[str, Any] = {
    **dict.fromkeys(("language", "language_tag", "target_language"), str | None),
    **{"words": int, "tokens": int | None, "settings": dict, "sizes": dict, "checksums": dict},
    **dict.fromkeys(("corpus", "sources", "measure_columns"), list),
    "cell_remainders": dict,
}


def normalize_column_types(table: pa.Table) -> pa.Table:
    """Convert to strings the columns whose type the rest of the program does not handle."""
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if not _is_supported_type(column.type):
            texts = [
                json.dumps(cell, ensure_ascii=False, default=str) if cell else ""
                for cell in column.to_pylist()
            ]
            column = pa.chunked_array([texts], pa.string())
        is_text = name in REQUIRED_STRING_COLUMNS or pa.types.is_large_string(column.type)
        if is_text and column.type != pa.string():
            column = format_column(column.combine_chunks())
        columns.append(column)
    return pa.table(columns, table.column_names)


def _is_supported_type(data_type: pa.DataType) -> bool:
    """Tell whether this is a scalar, a list of scalars, or a list of forms with counts."""
    if not pa.types.is_list(data_type):
        return not pa.types.is_nested(data_type)
    if not pa.types.is_struct(item_type := data_type.value_type):
        return not pa.types.is_nested(item_type)
    types = {field.name: field.type for field in item_type}
    return types.get("form") == pa.string() and is_numeric_type(types.get("count", pa.null()))


def normalize_terms(table: pa.Table) -> pa.Table:
    """Compose accents and normalize spaces in `expression`, as typed or pasted by a user."""
    terms = get_string_column(table, "expression")
    is_irregular = match_regex(terms, r"\pM|^ | $|  |[^\PZ ]|[\t\r\n]")
    terms = map_where(is_irregular, lambda text: " ".join(normalize("NFC", text).split()), terms)
    return set_column(table, "expression", terms)


def drop_blank_terms(table: pa.Table) -> pa.Table:
    has_term = pc.not_equal(table["expression"], "").fill_null(False)
    return table if pc.all(has_term).as_py() else table.filter(has_term)


def validate_metadata(about: Metadata) -> None:
    """Raise ValueError if a known key has a value of the wrong type, or a negative count."""
    for key, expected_type in METADATA_TYPES.items():
        if key not in about:
            continue
        value = about[key]
        if not isinstance(value, expected_type) or (type(value) is int and value < 0):
            raise ValueError(key)
        if expected_type is list and not all(isinstance(item, str) for item in value):
            raise ValueError(key)
