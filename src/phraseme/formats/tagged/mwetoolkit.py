"""mwetoolkit's XML corpus format."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.errors import PhrasemeError
from phraseme.formats.element_table import ElementTable, iter_element_tables
from phraseme.formats.escapes import escape_xml_array
from phraseme.formats.markup import format_xml_prolog
from phraseme.formats.tagged.blocks import ABSENT, Block, iter_numbered_annotations
from phraseme.formats.tagged.expressions import MweAnnotations
from phraseme.formats.tagged.line_reader import LineReader
from phraseme.formats.tagged.relations import format_relations, parse_relations
from phraseme.runtime.arrays import (
    Array,
    find_run_offsets,
    join_columns,
    join_to_bytes,
    replace_control_chars,
    scatter_strings,
    to_arrow_strings,
)

WORD_ATTRIBUTES = ("surface", "lemma", "pos", "syn")


def read_xml(reader: LineReader) -> Iterator[Block]:
    attribute_names = (*WORD_ATTRIBUTES, "s_id", "candid", "index")
    for elements in iter_element_tables(reader.iter_chunks(), reader.name, attribute_names, "s"):
        yield _build_block(elements, reader.name)


def _build_block(elements: ElementTable, file_name: str) -> Block:
    """Consecutive words outside any <s> also form a sentence."""
    sentence_rows, word_rows = elements.find("s"), elements.find("w")
    word_owners = elements.find_owners(word_rows, sentence_rows)
    offsets = find_run_offsets(word_owners) if len(word_rows) else np.zeros(1, int)
    forms, lemmas, tags, relations = (
        replace_control_chars(elements.get_attribute(word_rows, name).fill_null(""))
        for name in WORD_ATTRIBUTES
    )
    block = Block.from_words(
        np.diff(offsets),
        form=pc.if_else(pc.equal(forms, ""), lemmas, forms),
        lemma=lemmas,
        xpos=tags,
        **parse_relations(relations),
    )
    # The last one is for NO_ELEMENT.
    ids = [*elements.get_attribute(sentence_rows, "s_id").fill_null("").to_pylist(), ""]
    ids = [" ".join(text.split()) for text in ids]
    owners = word_owners[offsets[:-1]].tolist()
    comments = [ids[owner] and f"# sent_id = {ids[owner]}\n" for owner in owners]
    block = replace(block, comments=to_arrow_strings(comments))

    sentences = {owner: sentence for sentence, owner in enumerate(owners)}
    lengths = dict(zip(owners, np.diff(offsets).tolist(), strict=True))
    annotations: MweAnnotations = {}
    for owner, label, indexes in _iter_occurrences(elements, sentence_rows):
        word_ids = [int(index) if index.isdecimal() and len(index) < 10 else 0 for index in indexes]
        for index, word_id in zip(indexes, word_ids, strict=True):
            if not 0 < word_id <= lengths.get(owner, 0):
                raise PhrasemeError(f"{file_name}: sentence {ids[owner]} has no word {index}.")
        if word_ids:
            annotations.setdefault(sentences[owner], []).append((label, word_ids))
    return block.with_annotations(annotations) if annotations else block


def _iter_occurrences(
    elements: ElementTable, sentence_rows: Array
) -> Iterator[tuple[int, str, list[str]]]:
    """Yield each <mweoccur>'s index among `sentence_rows`, its candidate id and word indexes."""
    rows = elements.find("mweoccur")
    parts = elements.find_children(rows, "mwepart")
    indexes = elements.get_attribute(parts.rows, "index").fill_null("").to_pylist()
    return zip(
        elements.find_owners(rows, sentence_rows).tolist(),
        elements.get_attribute(rows, "candid").fill_null("0").to_pylist(),
        (indexes[start:end] for start, end in pairwise(parts.offsets.tolist())),
        strict=True,
    )


def format_word_elements(**attributes: pa.Array) -> pa.Array:
    """Return an unclosed `<w` tag for each word. Attributes without a value are omitted."""
    parts = []
    for name, values in attributes.items():
        # An underscore is a valid surface form.
        is_missing = pc.is_in(values, to_arrow_strings([""] if name == "surface" else ["", ABSENT]))
        attribute = join_columns(f' {name}="', escape_xml_array(values), '"')
        parts.append(pc.if_else(is_missing, "", attribute))
    return join_columns("<w", *parts)


def write_xml(blocks: Iterable[Block]) -> Iterator[bytes]:
    yield format_xml_prolog("corpus").encode()
    candidate_ids: dict[str, int] = {}
    written_count = 0
    for block in blocks:
        words, sentence_count = block.words, len(block.comments)
        # `s_id` must be a number, so any other `sent_id` is replaced by the sentence's position.
        sent_ids = pc.extract_regex(words.comments, r"(?m)^# sent_id = (?P<id>\d+)$")
        positions = join_columns(np.arange(sentence_count) + written_count + 1)
        ids = pc.if_else(sent_ids.is_valid(), sent_ids.field(0), positions)
        elements = format_word_elements(
            surface=words["form"],
            lemma=words["lemma"],
            pos=words["pos"],
            syn=format_relations(words),
        )
        sentences = words.join_sentences(join_columns(elements, " />"), " ", "")
        occurrences = _format_occurrences(block, candidate_ids)
        yield join_to_bytes(join_columns('<s s_id="', ids, '">', sentences, occurrences, "</s>\n"))
        written_count += sentence_count
    yield b"</corpus>\n"


def _format_occurrences(block: Block, candidate_ids: dict[str, int]) -> pa.Array:
    """Return each sentence's `<mweoccurs>` element, or "" if it has no expression."""
    elements: dict[int, list[str]] = {}
    for sentence, label, word_ids in iter_numbered_annotations(block, candidate_ids):
        parts = "".join(f'<mwepart index="{word_id}"/>' for word_id in word_ids)
        elements.setdefault(sentence, []).append(f'<mweoccur candid="{label}">{parts}</mweoccur>')
    texts = (f"\n<mweoccurs>{''.join(children)}</mweoccurs>\n" for children in elements.values())
    return scatter_strings(
        to_arrow_strings(texts), np.array(list(elements), int), len(block.comments)
    )
