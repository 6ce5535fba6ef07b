"""mwetoolkit's candidates and dictionaries, as XML and as plain lines.

XML is read by `mwetoolkit_reader`.
"""

import html
import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any

import pyarrow as pa

from phraseme.formats.escapes import format_filetype_header, unescape
from phraseme.formats.lexicons.columns import (
    GAP,
    INNER_SPACE,
    Metadata,
    build_table_from_rows,
    get_class_column_names,
    get_feature_column_names,
    get_lemmas_or_forms,
    is_keyed_by_form,
)
from phraseme.formats.lexicons.xml_columns import XML_BATCH_SIZE
from phraseme.formats.markup import format_xml_prolog

MISSING_VALUE = "_"
REPLACED_BY_SPACE = re.compile(f"[\\x00-\\x1f{INNER_SPACE}]")
PLAIN_ESCAPES = str.maketrans(
    {"$": "${dollar}", "_": "${underscore}", "#": "${hash}", INNER_SPACE: "${space}", " ": "_"}
)


def get_column_suffixes(sources: list[str]) -> dict[str, str]:
    """The first source has the column `count`, and each other one `count_SOURCE`."""
    return {source: f"_{source}" if index else "" for index, source in enumerate(sources)}


def serialize_xml(table: pa.Table, about: Metadata, root: str = "candidates") -> Iterator[bytes]:
    """Yield a document whose root is <candidates> or <dict>."""
    sources = about.get("sources") or ["corpus"]
    suffixes = get_column_suffixes(sources)
    sizes = about.get("sizes") or ({sources[0]: about["tokens"]} if about.get("tokens") else {})
    features, classes = get_feature_column_names(table), get_class_column_names(table)
    declarations = [
        *(_format_element("corpussize", name=name, value=size) for name, size in sizes.items()),
        *(_format_element("metafeat", name=name, type="real") for name in features),
        *(_format_element("metatpclass", name=name, type="{True,False}") for name in classes),
    ]
    yield "\n".join([format_xml_prolog(root) + "<meta>", *declarations, "</meta>\n"]).encode()

    key_attribute = "surface" if is_keyed_by_form(table, about) else "lemma"
    keys = get_lemmas_or_forms(table, about).to_pylist()
    rows = (row for batch in table.to_batches(XML_BATCH_SIZE) for row in batch.to_pylist())
    for number, (key, row) in enumerate(zip(keys, rows, strict=True), 1):
        word_counts = {
            source: _get_list(row, "word_counts" + suffix) for source, suffix in suffixes.items()
        }
        ngram = _format_words({key_attribute: key, "pos": row.get("pattern")}, word_counts)
        for source, suffix in suffixes.items():
            ngram += _format_frequency(source, row.get("count" + suffix))
        if root == "dict":
            yield f'<entry entryid="{number}">{ngram}</entry>\n'.encode()
            continue
        lines = [
            f"<cand{_format_attribute('candid', str(row.get('id') or number))}>",
            f"  <ngram>{ngram}</ngram>",
        ]
        if variants := _get_list(row, "variants"):
            occurrences = (_format_variant(variant, row, sources[0]) for variant in variants)
            lines += ["  <occurs>", *occurrences, "  </occurs>"]
        if feature_lines := _format_values("    ", "feat", row, features):
            lines += ["  <features>", *feature_lines, "  </features>"]
        lines += _format_values("  ", "tpclass", row, classes)
        yield "\n".join([*lines, "</cand>\n"]).encode()
    yield f"</{root}>\n".encode()


def _format_values(indent: str, tag: str, row: dict[str, Any], names: list[str]) -> list[str]:
    """Return an element for each column of `names`, whose numbers or flags need no escaping."""
    return [
        f'{indent}<{tag}{_format_attribute("name", name)} value="{row[name]}" />'
        for name in names
        if row[name] is not None
    ]


def _format_element(tag: str, **attributes: object) -> str:
    pairs = [_format_attribute(name, str(value)) for name, value in attributes.items()]
    return f"<{tag}{''.join(pairs)} />"


@lru_cache(1 << 16)
def _format_attribute(name: str, text: str) -> str:
    return f' {name}="{html.escape(REPLACED_BY_SPACE.sub(" ", text))}"'


@lru_cache(1 << 16)
def _format_word_start(names: tuple[str, ...], values: tuple[str, ...]) -> str:
    """Return a <w> tag without its closing bracket."""
    pairs = [pair for pair in zip(names, values, strict=True) if pair != ("pos", MISSING_VALUE)]
    return "<w" + "".join([_format_attribute(*pair) for pair in pairs])


def _format_words(attributes: dict[str, str | None], counts: dict[str, list[int]]) -> str:
    """Return the <w> elements. The first attribute gives their number, and others must agree."""
    values = {name: text.split(" ") for name, text in attributes.items() if text}
    word_count = len(next(iter(values.values()), []))
    values = {name: items for name, items in values.items() if len(items) == word_count}
    starts = map(partial(_format_word_start, tuple(values)), zip(*values.values(), strict=True))
    if not counts:
        return " ".join([f"{start} />" for start in starts])
    contents = [""] * word_count
    for source, word_counts in counts.items():
        if len(word_counts) == word_count:
            for index, count in enumerate(word_counts):
                contents[index] += _format_frequency(source, count)
    return " ".join(
        [
            f"{start}>{content}</w>" if content else f"{start} />"
            for start, content in zip(starts, contents, strict=True)
        ]
    )


def _format_frequency(source: str, count: object) -> str:
    if type(count) not in (int, float):
        return ""
    return f'<freq{_format_attribute("name", source)} value="{count}" />'


def _get_list(row: dict[str, Any], name: str) -> list[Any]:
    """Return a list cell. In a user's own table, a column of that name may hold text."""
    return cell if isinstance(cell := row.get(name), list) else []


def _format_variant(item: Any, row: dict[str, Any], source: str) -> str:
    variant: Any = item if isinstance(item, dict) else {"form": str(item), "count": None}
    # A variant that lists its sentences has its exact words; any other has a gap symbol to drop.
    surface = variant["form"].replace(f" {GAP} ", " ") if variant.get("sources") is None else None
    attributes = {
        "surface": surface or variant.get("words") or variant["form"],
        "lemma": variant.get("lemmas", row.get("lemmas")),
        "pos": variant.get("pattern", row.get("pattern")),
    }
    content = _format_words(attributes, {}) + _format_frequency(source, variant["count"])
    if variant.get("sources"):
        content += _format_element("sources", ids=variant["sources"])
    return f"    <ngram>{content}</ngram>"


def parse_plain_candidates(text: str, _: str) -> tuple[pa.Table, Metadata]:
    lines = (line.strip() for line in text.splitlines() if not line.startswith("#"))
    entries = [
        " ".join(unescape(word).replace(" ", INNER_SPACE) for word in line.split("_"))
        for line in filter(None, lines)
    ]
    return build_table_from_rows([{"expression": entry, "lemmas": entry} for entry in entries]), {}


def serialize_plain_candidates(table: pa.Table, about: Metadata) -> Iterator[bytes]:
    yield format_filetype_header("PlainCandidates").encode()
    entries = get_lemmas_or_forms(table, about).to_pylist()
    yield "".join(entry.translate(PLAIN_ESCAPES) + "\n" for entry in entries).encode()
