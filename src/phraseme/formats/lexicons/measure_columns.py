"""Tell the numeric columns that phraseme computed from those that a user filled in."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import (
    FIRST_SEEN_COLUMN,
    Metadata,
    is_numeric_type,
    is_user_column,
)

# The key in a lexicon's metadata that lists its computed columns besides the standard ones.
MEASURE_COLUMNS_KEY = "measure_columns"
# What the names of measures and features look like.
MEASURE_NAME = re.compile(r"[a-z][a-z0-9_]*")
# These are measures in any lexicon. mwetoolkit appends the name of its corpus.
COMMON_MEASURE_NAME = re.compile(r"(?:mle|n?pmi|t|(?:log)?dice|ll|chi2|cvalue)(?:_corpus)?")
MAX_TYPED_DECIMALS = 3


def record_measure_columns(about: Metadata, table: pa.Table, names: list[str]) -> Metadata:
    """Return `about` with the columns `names` of `table` listed as computed."""
    new_names = [name for name in _list_recordable_columns(table) if name in names]
    all_names = list(dict.fromkeys([*about.get(MEASURE_COLUMNS_KEY, []), *new_names]))
    return about | {MEASURE_COLUMNS_KEY: all_names} if all_names else about


def list_measure_columns(table: pa.Table, about: Metadata) -> list[str]:
    """Return the computed columns of a lexicon, other than the standard ones."""
    if MEASURE_COLUMNS_KEY in about:
        names = _list_recordable_columns(table)
        return [name for name in names if name in about[MEASURE_COLUMNS_KEY]]
    if {"count", "score"}.isdisjoint(table.column_names):
        return []
    # Version 1 recorded only its settings, and other programs record nothing.
    settings = about.get("settings", {})
    return [
        name
        for name in _list_numeric_columns(table)
        if COMMON_MEASURE_NAME.fullmatch(name)
        or name in (settings.get("measures") or ())
        or (MEASURE_NAME.fullmatch(name) and settings.get("evidence"))
        or (MEASURE_NAME.fullmatch(name) and not settings and _has_long_decimals(table[name]))
    ]


def _list_recordable_columns(table: pa.Table) -> list[str]:
    names = {*_list_numeric_columns(table), FIRST_SEEN_COLUMN}
    return [name for name in table.column_names if name in names]


def _list_numeric_columns(table: pa.Table) -> list[str]:
    return [f.name for f in table.schema if is_numeric_type(f.type) and is_user_column(f.name)]


def _has_long_decimals(column: pa.ChunkedArray) -> bool:
    if not pa.types.is_floating(column.type):
        return False
    return bool(pc.any(pc.not_equal(column, pc.round(column, MAX_TYPED_DECIMALS))).as_py())
