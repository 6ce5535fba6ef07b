"""Build XML a column at a time, which is much faster than an element at a time."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.lexicons.columns import get_string_column
from phraseme.runtime.arrays import (
    join_columns,
    join_runs,
    map_where,
    match_regex,
    to_arrow_strings,
    to_numpy,
)

XML_BATCH_SIZE = 10_000
XML_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'
# XML 1.0 cannot represent these code points, even as character references.
INVALID_CODE_POINTS = [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]
XML_ESCAPES = dict.fromkeys(INVALID_CODE_POINTS, " ") | str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
)
ESCAPED_CHARACTER = "[" + "".join(rf"\x{{{code:x}}}" for code in XML_ESCAPES) + "]"


def escape_xml(text: str) -> str:
    return text.translate(XML_ESCAPES)


def escape_xml_column(texts: pa.Array) -> pa.Array:
    return map_where(match_regex(texts, ESCAPED_CHARACTER), escape_xml, texts)


def wrap_markup(prefix: str, markup: pa.Array, suffix: str) -> pa.Array:
    """Put each string between `prefix` and `suffix`. An empty string stays empty."""
    return pc.if_else(pc.equal(markup, ""), "", join_columns(prefix, markup, suffix))


def wrap_strings(prefix: str, texts: pa.Array, suffix: str) -> pa.Array:
    """Escape `texts`, and wrap them as `wrap_markup` does."""
    return wrap_markup(prefix, escape_xml_column(texts), suffix)


def wrap_column(prefix: str, table: pa.Table, name: str, suffix: str) -> pa.Array:
    return wrap_strings(prefix, get_string_column(table, name), suffix)


def wrap_forms(prefix: str, table: pa.Table, name: str, suffix: str) -> pa.Array:
    """Wrap each of a row's variants, and concatenate them."""
    if name in table.column_names and pa.types.is_list(table[name].type):
        lists = table[name].combine_chunks()
    else:  # Typed by the user: separated by semicolons, and with or without counts.
        texts = pc.replace_substring_regex(get_string_column(table, name), r" \(\d+\)(;|$)", r"\1")
        lists = pc.split_pattern_regex(texts, r"\s*;\s*")
    items, offsets = lists.flatten(), to_numpy(lists.offsets)
    forms = items.field("form") if pa.types.is_struct(items.type) else items.cast(pa.string())
    return join_runs(wrap_strings(prefix, forms.fill_null(""), suffix), offsets - offsets[0], "")


def iter_numbered_batches(table: pa.Table) -> Iterator[tuple[pa.Array, pa.Table]]:
    """Yield the 1-based row numbers, as strings, and the rows of each batch."""
    for start in range(0, len(table), XML_BATCH_SIZE):
        batch = table.slice(start, XML_BATCH_SIZE)
        yield to_arrow_strings([str(start + row + 1) for row in range(len(batch))]), batch
