"""Annotating a tagged corpus as mwetoolkit does: literally, with overlaps, and without a model."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from phraseme.annotation.annotator import validate_gap
from phraseme.annotation.candidates import CandidateFinder
from phraseme.annotation.categories import get_cupt_label
from phraseme.annotation.user_lexicon import find_rejected_rows
from phraseme.errors import PhrasemeError
from phraseme.formats.lexicons.columns import INNER_SPACE, get_lemmas_or_forms, get_string_column
from phraseme.formats.tagged.blocks import Block
from phraseme.formats.tagged.expressions import ExpressionTable, MweAnnotations
from phraseme.lexicon.lexicon import Lexicon
from phraseme.matching.token_features import LEMMA, TOKEN_ATTRIBUTES, EncodedTokens, hash_string
from phraseme.matching.trie import ANY_TAGS, ENTRY_PATTERN_SCHEMA, MAX_ENTRY_SPAN, LexiconTrie
from phraseme.runtime.arrays import intern_values, join_columns, to_arrow_strings
from phraseme.runtime.packed_strings import NO_STRINGS

SENTENCE_ID = re.compile(r"(?m)^# sent_id = (\d+)$")
# In mwetoolkit's `<sources>`: a sentence id and word numbers, such as "12:3,5".
SOURCE_REFERENCE = re.compile(r"(\d+):(\d+(?:,\d+)*)")


def annotate_literally(
    blocks: Iterable[Block], lexicon: Lexicon, output_format: str, gap: int, recorded: bool
) -> Iterator[Block]:
    """Annotate every match of `lexicon`, or with `recorded` the positions that it lists.

    A label is the entry's category in CUPT, and otherwise its id or its row index.
    """
    validate_gap(gap)
    if output_format == "cupt":
        categories = get_string_column(lexicon.table, "category").to_pylist()
        patterns = get_string_column(lexicon.table, "pattern").to_pylist()
        labels = [
            get_cupt_label(category or "other", tuple((pattern or "").split()))
            for category, pattern in zip(categories, patterns, strict=True)
        ]
    else:
        ids = get_string_column(lexicon.table, "id").to_pylist()
        labels = [entry_id or str(row) for row, entry_id in enumerate(ids)]
    rows = np.flatnonzero(~find_rejected_rows(lexicon.table)).tolist()
    labels_by_row = {row: labels[row] for row in rows}
    if recorded:
        return _annotate_recorded_matches(blocks, lexicon, labels_by_row)
    return _annotate_exact_matches(blocks, lexicon, labels_by_row, gap)


def _annotate_exact_matches(
    blocks: Iterable[Block], lexicon: Lexicon, labels_by_row: dict[int, str], gap: int
) -> Iterator[Block]:
    """Match by lemma, or by form if the lexicon has no lemmas, and by tag if it has tags."""
    citations = get_lemmas_or_forms(lexicon.table, lexicon.about).to_pylist()
    tag_patterns = get_string_column(lexicon.table, "pattern").to_pylist()
    patterns = []
    for row in labels_by_row:
        words = [word.replace(INNER_SPACE, " ") for word in (citations[row] or "").split(" ")]
        if tags := tag_patterns[row]:
            words = [f"{word}\n{tag}" for word, tag in zip(words, tags.split(" "), strict=False)]
        values = ("\t".join(words[: MAX_ENTRY_SPAN + 1]), gap, ANY_TAGS, "", "", 1, 0, 0)
        patterns.append(dict(zip(ENTRY_PATTERN_SCHEMA.names, values, strict=True)))
    trie = LexiconTrie(pa.Table.from_pylist(patterns, ENTRY_PATTERN_SCHEMA), any_gap=True)
    finder, labels = CandidateFinder([trie]), to_arrow_strings(labels_by_row.values())
    for block in blocks:
        tokens = _encode_literally(block, "form" if lexicon.about.get("by_form") else "lemma")
        matches, _ = finder.find(tokens)
        positions, offsets = matches.to_flat_positions()
        sentences = np.searchsorted(tokens.sentence_offsets, matches.starts, "right") - 1
        table = ExpressionTable(labels.take(matches.ids[:, 0]), sentences, positions, offsets)
        yield block.with_expressions(table)


def _encode_literally(block: Block, column: str) -> EncodedTokens:
    """Give each token two strings to match by: `column` with its tag, and `column` alone."""
    words = block.words
    type_ids, types = intern_values(join_columns(words[column], "\n", words["pos"]))
    attributes = np.zeros((len(types) + 1, len(TOKEN_ATTRIBUTES)), np.int64)
    attributes[:-1, : LEMMA + 1] = [
        (hash_string(text), hash_string(text.partition("\n")[0])) for text in types.to_pylist()
    ]
    sentence_offsets = words.sentence_offsets.astype(np.int32)
    indexes = np.arange(len(type_ids))
    return EncodedTokens(NO_STRINGS, attributes, type_ids, sentence_offsets, indexes, type_ids)


def _annotate_recorded_matches(
    blocks: Iterable[Block], lexicon: Lexicon, labels_by_row: dict[int, str]
) -> Iterator[Block]:
    references = [
        (row, int(sentence_id), list(map(int, numbers.split(","))))
        for row, entry in enumerate(lexicon.table.to_pylist())
        for variant in entry.get("variants") or ()
        if isinstance(variant, dict)
        for sentence_id, numbers in SOURCE_REFERENCE.findall(variant.get("sources") or "")
    ]
    if not references:
        raise PhrasemeError(
            "`recorded` needs a `lexicon` that records positions, such as the .xml output of "
            "`phraseme.search()`."
        )
    by_sentence_id: MweAnnotations = {}
    for row, sentence_id, numbers in references:
        if row in labels_by_row:
            by_sentence_id.setdefault(sentence_id, []).append((labels_by_row[row], numbers))
    sentence_count = 0
    for block in blocks:
        annotations: MweAnnotations = {}
        lengths = np.diff(block.words.sentence_offsets)
        for sentence, comments in enumerate(block.comments.to_pylist()):
            id_match = SENTENCE_ID.search(comments)
            sentence_id = int(id_match[1]) if id_match else sentence_count + sentence + 1
            annotations[sentence] = by_sentence_id.get(sentence_id, [])
            for _, numbers in annotations[sentence]:
                if not 0 < min(numbers) <= max(numbers) <= lengths[sentence]:
                    raise PhrasemeError(
                        f"`lexicon` records words {numbers} of sentence {sentence_id}, which has "
                        f"{lengths[sentence]} words. Pass the corpus that the lexicon came from."
                    )
        sentence_count += len(lengths)
        yield block.with_annotations(annotations)
