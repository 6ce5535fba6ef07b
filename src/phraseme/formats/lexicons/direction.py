"""Read a bilingual lexicon from its target side, so that its translations head the entries."""

import pyarrow as pa

from phraseme.formats.language_names import get_primary_language
from phraseme.formats.lexicons.columns import Metadata, get_lexicon_language, get_string_column
from phraseme.formats.lexicons.term_column import TermSelection
from phraseme.formats.lexicons.termbase_columns import (
    DETAILS_COLUMN,
    SOURCE_TERM_COLUMNS,
    find_termbase_columns,
    has_flags,
    join_terms,
    split_terms,
)
from phraseme.runtime.arrays import join_columns, map_distinct

# These describe the terms under `expression`, and do not apply to a column of translations.
EXPRESSION_ATTRIBUTES = ("lemmas", "pattern", "variants", "translations", "key", "baseline")


def find_reversed_column(table: pa.Table, selection: TermSelection, about: Metadata) -> str | None:
    """Return the header of the approved targets, if they are in the selected language."""
    target_language = get_primary_language(get_lexicon_language(about, "target_language"))
    if selection.term_column or selection.language != target_language:
        return None
    header = find_termbase_columns(table, about).main_target.approved
    return header if header in table.column_names else None


def set_language(about: Metadata, language: str) -> Metadata:
    """Return the metadata for terms in `language`. An earlier language becomes the target's."""
    if about.get("language") in (None, language):
        return about | {"language": language}
    source = about.get("language_tag") or about["language"]
    other_items = {key: value for key, value in about.items() if key != "language_tag"}
    return other_items | {"language": language, "target_language": source}


def reverse_direction(table: pa.Table, header: str, about: Metadata) -> pa.Table:
    """Return a table whose terms are those under `header`, and whose targets are the old terms."""
    columns = find_termbase_columns(table, about)
    source_headers = [columns.fields.get(name, "") for name in SOURCE_TERM_COLUMNS]
    *other_terms, deprecated = (get_string_column(table, name) for name in source_headers)
    terms = get_string_column(table, header)
    expressions = map_distinct(
        lambda text: join_terms([text]), get_string_column(table, "expression")
    )
    targets = join_columns(expressions, *other_terms, separator=";")
    new_columns = {
        "expression": map_distinct(lambda cell: next(iter(split_terms(cell)), ""), terms),
        "synonyms": map_distinct(lambda cell: join_terms(split_terms(cell)[1:]), terms),
        "target": map_distinct(lambda cell: join_terms(split_terms(cell)), targets),
        "forbidden": deprecated,
    }
    dropped = {"expression", header, DETAILS_COLUMN, *source_headers, *EXPRESSION_ATTRIBUTES}
    for language, (approved, forbidden) in columns.targets.items():
        if approved == header and not has_flags(table, forbidden):
            new_columns["deprecated"] = get_string_column(table, forbidden)
            dropped.add(forbidden)
        elif approved != header and columns.main_target.approved == approved:
            new_columns[f"target_{language}"] = get_string_column(table, approved)
            new_columns[f"forbidden_{language}"] = get_string_column(table, forbidden)
            dropped |= {approved, forbidden}
    filled_columns = {
        name: values
        for name, values in new_columns.items()
        if name == "expression" or any(values.to_pylist())
    }
    other_columns = {name: table[name] for name in table.column_names if name not in dropped}
    return pa.table(filled_columns | other_columns | filled_columns)
