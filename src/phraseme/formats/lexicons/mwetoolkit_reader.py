"""Reading mwetoolkit's XML candidates and dictionaries, a column at a time."""

import re
from collections.abc import Callable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.element_table import NO_ELEMENT, Children, ElementTable, iter_element_tables
from phraseme.formats.lexicons.columns import INNER_SPACE, Metadata
from phraseme.formats.lexicons.mwetoolkit import MISSING_VALUE, get_column_suffixes
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    find_run_offsets,
    intern_values,
    join_runs,
    replace_chars,
    to_numpy,
)

ATTRIBUTES = ("surface", "lemma", "pos", "name", "value", "ids", "candid", "entryid")
CHUNK_SIZE = 1 << 22  # characters
NUMBER = re.compile(r"[-+]?(?:[\d.]+(?:e[-+]?\d+)?|inf|nan)", re.IGNORECASE)


def parse_xml(text: str, name: str) -> tuple[pa.Table, Metadata]:
    """Parse <candidates> or <dict>. A source is a corpus in which frequencies were counted."""
    chunks = (text[start : start + CHUNK_SIZE] for start in range(0, len(text), CHUNK_SIZE))
    [elements] = iter_element_tables(chunks, name, ATTRIBUTES)
    if (root_tag := elements.names[0].as_py()) not in ("candidates", "dict"):
        raise PhrasemeError(f"{name} has the root <{root_tag}>, not <candidates> or <dict>.")
    size_rows = elements.find("corpussize")
    source_names = _get_strings(elements, np.append(size_rows, elements.find("freq")), "name")
    sources = source_names.unique().to_pylist()
    sizes = elements.get_attribute(size_rows, "value").fill_null("0").to_pylist()
    try:
        columns = _build_columns(elements, sources)
        size_names = source_names[: len(sizes)].to_pylist()
        token_counts = dict(zip(size_names, map(int, sizes), strict=True))
    except (ValueError, pa.ArrowException) as error:
        raise PhrasemeError(f"{name} has a value that must be a number: {error}.") from error
    # The columns that have a value are ordered by the first row that has one.
    first_rows = {key: pc.index(values.is_valid(), True).as_py() for key, values in columns.items()}
    keys = sorted((key for key in columns if first_rows[key] >= 0), key=first_rows.__getitem__)
    table = pa.table({key: columns[key] for key in ["expression", *keys]})
    return table, {
        "by_form": "lemmas" not in table.column_names,
        "sources": sources,
        "sizes": token_counts,
        "tokens": next(iter(token_counts.values()), None),
    }


def _build_columns(elements: ElementTable, sources: list[str]) -> dict[str, pa.Array]:
    """Return the columns of the <cand> and <entry> elements."""
    entries = elements.find("cand", "entry")
    # An <entry> holds its words itself, and a <cand> in its first <ngram>.
    ngrams, children = entries.copy(), elements.find_children(entries, "ngram")
    first_children = find_run_offsets(children.owners)[:-1]
    ngrams[children.owners[first_children]] = children.rows[first_children]
    words = elements.find_children(ngrams, "w")
    lemmas = _join_words(elements, words, "lemma", "surface")
    columns = {
        "expression": pc.coalesce(lemmas, _join_words(elements, words, "surface"), ""),
        "lemmas": lemmas,
        "pattern": _join_words(elements, words, "pos"),
    }
    for source, suffix in get_column_suffixes(sources).items():
        word_counts = _parse_counts(elements, words.rows, source)
        is_incomplete = _has_any(word_counts.is_null(), words.offsets)
        columns["count" + suffix] = _parse_counts(elements, ngrams, source)
        columns["word_counts" + suffix] = _build_lists(word_counts, words.offsets, is_incomplete)
    columns["variants"] = _parse_variants(elements, entries, sources)
    candidate_ids = _get_strings(elements, entries, "candid")
    entry_ids = elements.get_attribute(entries, "entryid")
    columns["id"] = pc.if_else(pc.equal(candidate_ids, ""), entry_ids, candidate_ids)
    columns.update(_iter_named_columns(elements, entries, "feat", _parse_feature))
    columns.update(
        _iter_named_columns(elements, entries, "tpclass", {"True": True, "False": False}.get)
    )
    return columns


def _parse_variants(elements: ElementTable, entries: Array, sources: list[str]) -> pa.Array:
    """Return the list of each entry's <occurs> items, or null if it has none."""
    occurrences = elements.find_children(entries, "occurs")
    ngrams = elements.find_children(occurrences.rows, "ngram")
    words = elements.find_children(ngrams.rows, "w")
    sentences = elements.find_children(ngrams.rows, "sources")
    counts = np.zeros(len(ngrams.rows), np.int64)
    for source in sources:
        source_counts = to_numpy(_parse_counts(elements, ngrams.rows, source).fill_null(0))
        counts = np.where(counts, counts, source_counts)
    lemmas = _join_words(elements, words, "lemma", "surface")
    fields = {
        "form": pc.coalesce(_join_words(elements, words, "surface", "lemma"), lemmas, ""),
        "count": pa.array(counts),
        "lemmas": lemmas,
        "pattern": _join_words(elements, words, "pos"),
        "sources": join_runs(_get_strings(elements, sentences.rows, "ids"), sentences.offsets, ";"),
    }
    offsets = ngrams.offsets[occurrences.offsets]
    variants = pa.StructArray.from_arrays(fields.values(), fields)
    return _build_lists(variants, offsets, np.diff(offsets) == 0)


def _join_words(
    elements: ElementTable, words: Children, attribute: str, fallback: str = ""
) -> pa.Array:
    """Join an attribute of each group of <w> elements. The result is null if none has it."""
    values = elements.get_attribute(words.rows, attribute)
    has_attribute = _has_any(values.is_valid(), words.offsets)
    values = values.fill_null("")
    if fallback:
        fallbacks = _get_strings(elements, words.rows, fallback)
        values = pc.if_else(pc.equal(values, ""), fallbacks, values)
    values = pc.if_else(pc.equal(values, ""), MISSING_VALUE, values)
    texts = join_runs(replace_chars(values, {" ": INNER_SPACE}), words.offsets, " ")
    return pc.if_else(has_attribute, texts, None)


def _parse_counts(elements: ElementTable, rows: Array, source: str) -> pa.Array:
    """Return the value of the first <freq> of `source` in each of `rows`, or null."""
    frequencies = elements.find_children(rows, "freq")
    is_selected = to_numpy(pc.equal(_get_strings(elements, frequencies.rows, "name"), source))
    owners, selected_rows = frequencies.owners[is_selected], frequencies.rows[is_selected]
    first = find_run_offsets(owners)[:-1]
    texts = _get_strings(elements, selected_rows[first], "value")
    # mwetoolkit negates a count that it estimated.
    counts = _scatter_parsed(lambda text: abs(round(float(text))), texts, owners[first], len(rows))
    return counts.cast(pa.int64())


def _parse_feature(text: str) -> float | str:
    return float(text) if NUMBER.fullmatch(text) else text


def _iter_named_columns(
    elements: ElementTable, entries: Array, tag: str, parse: Callable[[str], object]
) -> Iterator[tuple[str, pa.Array]]:
    """Yield a column for each `name` of the `tag` elements inside `entries`."""
    rows = elements.find(tag)
    owners = elements.find_owners(rows, entries)
    rows, owners = rows[owners != NO_ELEMENT], owners[owners != NO_ELEMENT]
    name_ids, names = intern_values(_get_strings(elements, rows, "name"))
    groups = np.split(np.argsort(name_ids, kind="stable"), np.bincount(name_ids).cumsum())
    for name, indexes in zip(names.to_pylist(), groups, strict=False):
        texts = _get_strings(elements, rows[indexes], "value")
        yield name, _scatter_parsed(parse, texts, owners[indexes], len(entries))


def _scatter_parsed(
    parse: Callable[[str], object], texts: pa.Array, indexes: Array, length: int
) -> pa.Array:
    """Return `length` values: the parsed `texts` at `indexes`, and null elsewhere."""
    text_ids, distinct_texts = intern_values(texts)
    value_ids = np.full(length, len(distinct_texts))
    value_ids[indexes] = text_ids
    return pa.array([*map(parse, distinct_texts.to_pylist()), None]).take(value_ids)


def _get_strings(elements: ElementTable, rows: Array, attribute: str) -> pa.Array:
    return elements.get_attribute(rows, attribute).fill_null("")


def _has_any(flags: pa.Array, offsets: Array) -> Array:
    return np.diff(compute_offsets(to_numpy(flags))[offsets]) > 0


def _build_lists(values: pa.Array, offsets: Array, is_null: Array) -> pa.Array:
    lists = pa.ListArray.from_arrays(offsets.astype(np.int32), values)
    return lists.take(pa.array(np.arange(len(lists)), mask=is_null))
