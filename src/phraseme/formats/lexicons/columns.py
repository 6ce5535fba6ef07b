"""The columns and metadata of a lexicon, as all formats see them."""

from typing import Any, TypeAlias

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.sheets import normalize_header
from phraseme.formats.tables import format_column
from phraseme.languages import resolve_language
from phraseme.runtime.arrays import map_distinct, match_regex

# `Lexicon.about`. "tokens" is the corpus size; "by_form" means that entries are forms, not lemmas.
Metadata: TypeAlias = dict[str, Any]

# Words are joined by spaces, so a space inside a word is stored as a no-break space.
INNER_SPACE = "\u00a0"
GAP = "…"
FORM_COUNTS_TYPE = pa.list_(pa.struct([("form", pa.string()), ("count", pa.int64())]))

RATE_PREFIX = "per_million_"
# A user's column may have one of these names, so the metadata records when phraseme computed it.
TREND_COLUMN, FIRST_SEEN_COLUMN = "trend", "first_seen"

COMPUTED_COLUMNS = (
    *("expression", "lemmas", "pattern", "category", "count", "score", "variants", "example"),
    *("document", "idiomaticity", "accepted", "known", "keyness", "acronym", "full_form"),
    "word_counts",
    *("decided_by", "translations", "translation_confidence", "aligned_source", "aligned_target"),
)
COMPUTED_PREFIXES = ("count_", "word_counts_", "keyness_", "node_", RATE_PREFIX)
REVIEW_COLUMNS = ("decision", "note")
# A review export uses these to tie a row to its entry and to the values at export.
HIDDEN_COLUMNS = ("key", "baseline")
STANDARD_COLUMNS = (*COMPUTED_COLUMNS, *REVIEW_COLUMNS, *HIDDEN_COLUMNS)

RIGHT_TO_LEFT_START = r"^\PL*[\p{Hebrew}\p{Arabic}]"
DIRECTION_SAMPLE_SIZE = 1000
# The values are TBX-Basic's. An idiom may be any part of speech.
PART_OF_SPEECH_BY_CATEGORY = {
    **{"compound": "noun", "name": "properNoun", "adverbial": "adverb"},
    **dict.fromkeys(("verb-particle", "verb-preposition", "light-verb"), "verb"),
}
PART_OF_SPEECH_BY_TAG = {
    "NOUN": "noun",
    "VERB": "verb",
    "ADJ": "adjective",
    "ADV": "adverb",
    "PROPN": "properNoun",
}


def is_user_column(name: str) -> bool:
    """Tell whether `name` is none of phraseme's own. Columns of measures are not recognized."""
    return name not in STANDARD_COLUMNS and not name.startswith(COMPUTED_PREFIXES)


def is_numeric_type(data_type: pa.DataType) -> bool:
    return bool(pa.types.is_integer(data_type) or pa.types.is_floating(data_type))


def find_column(table: pa.Table, name: str) -> str | None:
    """Return the table's own spelling of the column `name`, whatever its case, or None."""
    names: list[str] = table.column_names
    if name in names:
        return name
    return next((header for header in names if normalize_header(header) == name), None)


def get_string_column(table: pa.Table, name: str) -> pa.Array:
    """Return a column as strings, which are empty for a null and for a missing column."""
    if (header := find_column(table, name)) is None:
        return pa.repeat("", len(table))
    return format_column(table[header].combine_chunks())


def set_column(table: pa.Table, name: str, values: pa.Array) -> pa.Table:
    """Replace the column `name`, or append it."""
    if name in table.column_names:
        return table.set_column(table.column_names.index(name), name, values)
    return table.append_column(name, values)


def get_lexicon_language(about: Metadata, key: str = "language") -> str:
    return str(about.get(key) or "und")


def is_right_to_left(table: pa.Table, about: Metadata) -> bool:
    """Tell the writing direction. A bare list names no language, so its letters count too."""
    expressions = get_string_column(table.slice(0, DIRECTION_SAMPLE_SIZE), "expression")
    match_count = match_regex(expressions, RIGHT_TO_LEFT_START).sum()
    language = resolve_language(get_lexicon_language(about))
    return bool(2 * match_count > len(expressions) or language.right_to_left)


def get_parts_of_speech(table: pa.Table) -> pa.Array:
    """Return each entry's TBX-Basic part of speech, from its category and pattern."""
    categories = get_string_column(table, "category")
    parts = map_distinct(lambda name: PART_OF_SPEECH_BY_CATEGORY.get(name, "other"), categories)
    patterns = get_string_column(table, "pattern")
    word_parts = map_distinct(lambda tag: PART_OF_SPEECH_BY_TAG.get(tag, ""), patterns)
    parts = pc.if_else(pc.equal(word_parts, ""), parts, word_parts)
    starts_with_verb = match_regex(patterns, "^VERB ")
    return pc.if_else(pc.and_(pc.equal(categories, "idiom"), starts_with_verb), "verb", parts)


def get_feature_column_names(table: pa.Table) -> list[str]:
    """Return the numeric columns that are not counts."""
    names = (field.name for field in table.schema if is_numeric_type(field.type))
    return [name for name in names if name != "count" and not name.startswith("count_")]


def get_class_column_names(table: pa.Table) -> list[str]:
    """Return the boolean columns."""
    return [field.name for field in table.schema if pa.types.is_boolean(field.type)]


def is_keyed_by_form(table: pa.Table, about: Metadata) -> bool:
    return bool(about.get("by_form")) or "lemmas" not in table.column_names


def get_lemmas_or_forms(table: pa.Table, about: Metadata) -> pa.Array:
    """Return what identifies each entry: its lemmas, or else its citation form."""
    forms = table["expression"].combine_chunks()
    if is_keyed_by_form(table, about):
        return forms
    lemmas = get_string_column(table, "lemmas")
    return pc.if_else(pc.equal(lemmas, ""), forms, lemmas)


def has_counts(table: pa.Table) -> bool:
    return "count" in table.column_names and is_numeric_type(table["count"].type)


def has_word_counts(table: pa.Table) -> bool:
    data_type = table["word_counts"].type if "word_counts" in table.column_names else pa.null()
    return pa.types.is_list(data_type) and is_numeric_type(data_type.value_type)


def require_counts(table: pa.Table, about: Metadata, purpose: str) -> None:
    """Raise unless the lexicon has the counts from which association measures are computed."""
    if not (has_counts(table) and has_word_counts(table) and about.get("tokens")):
        raise PhrasemeError(
            f"{purpose} needs each word's count and the corpus size, which this lexicon lacks. "
            "Run `phraseme.discover()` with `measures='pmi'`."
        )


def build_table_from_rows(rows: list[dict[str, Any]]) -> pa.Table:
    """Return a table with `expression`, and a column for each key that has a value in any row."""
    names = dict.fromkeys(name for row in rows for name, value in row.items() if value is not None)
    columns = {name: [row.get(name) for row in rows] for name in names}
    return pa.table({"expression": pa.repeat("", len(rows))} | columns)
