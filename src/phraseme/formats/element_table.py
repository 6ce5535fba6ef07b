"""XML as columns, for formats that have millions of elements and keep their data in attributes.

Expat checks the document without a handler, and then parses each distinct start tag once. So no
Python object is created for an element. Text content is ignored.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, tee
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.markup import check_depth, parse_xml
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    intern_values,
    to_arrow_strings,
    to_numpy,
)

# A comment, a CDATA section or a processing instruction. The group is an unfinished one.
IGNORED_MARKUP = re.compile(
    r"<(?=[!?])(?:!--.*?-->|!\[CDATA\[.*?]]>|\?.*?\?>|((?:!--|!\[CDATA\[|\?).*))", re.DOTALL
)
NO_ELEMENT = -1


class Children(NamedTuple):
    """Elements, grouped by their parents."""

    rows: Array  # int[child]
    owners: Array  # int[child], ascending indexes among the parents
    offsets: Array  # int[parent + 1]


@dataclass(frozen=True)
class ElementTable:
    """A row for each element, in document order."""

    tag_ids: Array  # int32[element], indexes into `names` and `attributes`
    parents: Array  # int[element], NO_ELEMENT if the parent is not in the table
    names: pa.Array  # string[distinct start tag]
    attributes: pa.StructArray  # [distinct start tag], null where one is missing

    def find(self, *names: str) -> Array:
        """Return the rows of the elements that have one of `names`."""
        is_match = to_numpy(pc.is_in(self.names, to_arrow_strings(names)))
        return np.flatnonzero(is_match.take(self.tag_ids))

    def find_children(self, parent_rows: Array, name: str) -> Children:
        """Return the elements called `name` whose parent is one of the distinct `parent_rows`."""
        rows = self.find(name)
        owners = self._index_rows(parent_rows).take(self.parents.take(rows))
        order = np.argsort(owners, kind="stable")[np.count_nonzero(owners == NO_ELEMENT) :]
        rows, owners = rows.take(order), owners.take(order)
        offsets = compute_offsets(np.bincount(owners, minlength=len(parent_rows)))
        return Children(rows, owners, offsets)

    def find_owners(self, rows: Array, ancestor_rows: Array) -> Array:
        """Return for each row the index of its nearest one of `ancestor_rows`, or NO_ELEMENT."""
        indexes = self._index_rows(ancestor_rows)
        owners, pending = np.full(len(rows), NO_ELEMENT), np.arange(len(rows))
        while len(pending):
            rows = self.parents.take(rows)
            owners[pending] = indexes.take(rows)
            is_pending = (indexes.take(rows) == NO_ELEMENT) & (rows != NO_ELEMENT)
            rows, pending = rows[is_pending], pending[is_pending]
        return owners

    def get_attribute(self, rows: Array, name: str) -> pa.Array:
        """Return the attribute `name` of each of `rows`, or null where it is missing."""
        return self.attributes.field(name).take(self.tag_ids.take(rows))

    def _index_rows(self, rows: Array) -> Array:
        """Map each of `rows` to its index, and any other row or NO_ELEMENT to NO_ELEMENT."""
        indexes = np.full(len(self.tag_ids) + 1, NO_ELEMENT)
        indexes[rows] = np.arange(len(rows))
        return indexes


def iter_element_tables(
    chunks: Iterable[str], name: str, attribute_names: Collection[str], record_name: str = ""
) -> Iterator[ElementTable]:
    """Yield the elements of the file `name`, with only the attributes `attribute_names`.

    With `record_name`, a table ends at the last end tag of that name in a chunk. Without it, there
    is one table.
    """
    attribute_type = pa.struct(dict.fromkeys(attribute_names, pa.string()))
    pending: list[pa.Array] = []
    doctype = ""

    def build_table() -> ElementTable:
        nonlocal doctype
        tag_ids, tags = intern_values(pa.concat_arrays(pending))
        pending.clear()
        doctype += _join_tags(tags.filter(pc.starts_with(tags, "!")))
        return _build_table(tag_ids, tags, doctype, name, attribute_type)

    for tags in _iter_tags(_iter_checked_chunks(chunks, name)):
        if record_name:
            ends = np.flatnonzero(to_numpy(pc.starts_with(tags, f"/{record_name}>")))
            if len(ends):
                pending.append(tags[: ends[-1] + 1])
                yield build_table()
                tags = tags[ends[-1] + 1 :]
        pending.append(tags)
    yield build_table()


def _iter_checked_chunks(chunks: Iterable[str], name: str) -> Iterator[str]:
    """Yield each chunk after Expat has found it well-formed."""
    chunks, parsed_chunks = tee(chunks)
    steps = parse_xml(parsed_chunks, name, allows_markup_entities=False)
    for _, chunk in zip(islice(steps, 1, None), chunks, strict=True):
        yield chunk


def _iter_tags(chunks: Iterable[str]) -> Iterator[pa.Array]:
    """Yield the tags of each chunk. A tag lacks its `<`, and includes the text that follows it."""
    tail = ""
    for chunk in chunks:
        parts = IGNORED_MARKUP.split(tail + chunk)
        text = " ".join(parts[::2])
        unfinished = f"<{parts[-2]}" if len(parts) > 1 and parts[-2] else ""
        last_start = max(text.rfind("<"), 0)
        tail = text[last_start:] + unfinished
        yield pc.split_pattern(pa.array([text[:last_start]], pa.large_string()), "<").values[1:]
    yield pa.array(tail.split("<")[1:], pa.large_string())


def _join_tags(tags: pa.Array) -> str:
    return "<".join(["", *tags.to_pylist()])


def _build_table(
    tag_ids: Array, tags: pa.Array, doctype: str, name: str, attribute_type: pa.DataType
) -> ElementTable:
    """Parse the distinct `tags`, of which `tag_ids` is a sequence."""
    is_end = to_numpy(pc.starts_with(tags, "/"))
    is_start = ~is_end & ~to_numpy(pc.starts_with(tags, "!"))
    names: list[str] = []
    attributes: list[dict[str, str]] = []
    empty_indexes: list[int] = []

    def on_start(tag_name: str, tag_attributes: dict[str, str]) -> None:
        names.append(tag_name)
        attributes.append(tag_attributes)

    # The document type declares entities and defaults. No tag is closed, and parsing never ends.
    document = f"{doctype}<root>{_join_tags(tags.filter(is_start))}"
    steps = parse_xml([document], name, on_start, lambda _: empty_indexes.append(len(names) - 2))
    list(islice(steps, 2))
    if len(names) != 1 + np.count_nonzero(is_start):
        raise PhrasemeError(f"{name} has a < inside its DOCTYPE declaration. Remove it.")
    depth_changes = is_start.astype(np.int8) - is_end
    depth_changes[np.flatnonzero(is_start)[empty_indexes]] = 0
    changes = depth_changes.take(tag_ids)
    positions = np.flatnonzero(is_start.take(tag_ids))
    depths = (np.cumsum(changes, dtype=np.int32) - changes).take(positions)
    depths -= depths.min(initial=0)
    check_depth(depths.max(initial=0) + 1, name)
    return ElementTable(
        (np.cumsum(is_start, dtype=np.int32) - 1).take(tag_ids.take(positions)),
        _find_parents(depths),
        to_arrow_strings(names[1:]),
        pa.array(attributes[1:], attribute_type),
    )


def _find_parents(depths: Array) -> Array:
    """Return for each element the last preceding row that is one level up, or NO_ELEMENT."""
    parents = np.empty(len(depths), np.int32)
    upper_rows = np.empty(0, np.int64)
    for depth in range(depths.max(initial=0) + 1):
        rows = np.flatnonzero(depths == depth)
        parents[rows] = np.append(NO_ELEMENT, upper_rows).take(np.searchsorted(upper_rows, rows))
        upper_rows = rows
    return parents
