"""Formats with one sentence per line: Moses factors, `word/TAG`, and mwetoolkit's plain formats."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.escapes import (
    escape_array,
    escape_xml_array,
    format_filetype_header,
    unescape_array,
    unescape_xml_array,
)
from phraseme.formats.tagged.blocks import Block, iter_numbered_annotations
from phraseme.formats.tagged.expressions import MweAnnotations
from phraseme.formats.tagged.line_reader import LineReader
from phraseme.formats.tagged.relations import format_relations, parse_relations
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    get_list_element,
    join_columns,
    join_to_bytes,
    match_regex,
    scatter_strings,
    to_arrow_strings,
    to_numpy,
)

MOSES_FACTOR_COUNT = 4
MWE_PART = re.compile(r'<mwepart id="([^"]*)">(.*)</mwepart>')
BLANK_OR_COMMENT_LINE = r"^(?:$|#(?:\s|$))"


def _iter_tokens(
    reader: LineReader, start_tag: str = ""
) -> Iterator[tuple[pa.Array, Array, Array]]:
    """Yield each chunk's tokens, sentence lengths and sentence line numbers.

    The space after `start_tag` does not split a token; it is replaced by a NUL character.
    """
    for lines, first_line_number in reader.iter_lines():
        lines = pc.ascii_trim_whitespace(lines)
        line_indices = np.flatnonzero(~match_regex(lines, BLANK_OR_COMMENT_LINE))
        lines = lines.take(line_indices)
        if start_tag:
            lines = pc.replace_substring(lines, start_tag + " ", start_tag + "\0")
        tokens = pc.ascii_split_whitespace(lines)
        yield (
            tokens.values,
            to_numpy(pc.list_value_length(tokens)),
            line_indices + first_line_number,
        )


def _drop_invalid_sentences(
    reader: LineReader, block: Block, is_invalid: Array, line_numbers: Array, problem: str
) -> Block:
    """`is_invalid` has one element per word, and `line_numbers` one per sentence."""
    if not is_invalid.any():
        return block
    offsets = block.sentence_offsets
    word_line_numbers = np.repeat(line_numbers, np.diff(offsets))
    return block.take(
        reader.select_valid_sentences(offsets, is_invalid, word_line_numbers, problem)
    )


def read_moses(reader: LineReader) -> Iterator[Block]:
    """Read `form|lemma|tag|relation` tokens. Trailing factors are optional."""
    for tokens, lengths, line_numbers in _iter_tokens(reader):
        factors = pc.split_pattern(tokens, "|")
        forms, lemmas, tags, relations = (
            unescape_array(get_list_element(factors, index)) for index in range(MOSES_FACTOR_COUNT)
        )
        block = Block.from_words(
            lengths, form=forms, lemma=lemmas, xpos=tags, **parse_relations(relations)
        )
        is_invalid = to_numpy(pc.list_value_length(factors)) > MOSES_FACTOR_COUNT
        problem = "a word has more than form|lemma|tag|relation"
        yield _drop_invalid_sentences(reader, block, is_invalid, line_numbers, problem)


def read_word_tag(reader: LineReader) -> Iterator[Block]:
    """Read `word/TAG` or `word_TAG` tokens, whichever separator is more frequent."""
    sample_tokens = reader.head.split()
    separator = max("/_", key=lambda character: sum(character in token for token in sample_tokens))
    for tokens, lengths, line_numbers in _iter_tokens(reader):
        parts = pc.split_pattern(tokens, separator, max_splits=1, reverse=True)
        # The Penn Treebank escapes a slash in a form with a backslash.
        forms = pc.replace_substring(unescape_array(get_list_element(parts, 0)), "\\/", "/")
        block = Block.from_words(
            lengths, form=forms, xpos=unescape_array(get_list_element(parts, 1))
        )
        is_invalid = to_numpy(pc.list_value_length(parts)) < 2
        problem = f"a word has no {separator}TAG"
        yield _drop_invalid_sentences(reader, block, is_invalid, line_numbers, problem)


def read_plain(reader: LineReader) -> Iterator[Block]:
    """Read mwetoolkit's PlainCorpus, in which underscores join the words of an expression."""
    candidate_ids: dict[str, int] = {}
    for tokens, lengths, _ in _iter_tokens(reader):
        is_expression = match_regex(tokens, "^[^_]+(?:_[^_]+)+$")
        spaced_tokens = pc.if_else(is_expression, pc.replace_substring(tokens, "_", " "), tokens)
        token_words = pc.split_pattern(spaced_tokens, " ")
        word_offsets, token_offsets = to_numpy(token_words.offsets), compute_offsets(lengths)
        forms = unescape_array(token_words.values)
        block = Block.from_words(np.diff(word_offsets[token_offsets]), form=forms)
        annotations: MweAnnotations = {}
        for token in np.flatnonzero(is_expression).tolist():
            sentence = int(np.searchsorted(token_offsets, token, "right")) - 1
            rows = np.arange(word_offsets[token], word_offsets[token + 1])
            word_ids = (rows - block.sentence_offsets[sentence] + 1).tolist()
            candidate_id = candidate_ids.setdefault(tokens[token].as_py(), len(candidate_ids) + 1)
            annotations.setdefault(sentence, []).append((str(candidate_id), word_ids))
        yield block.with_annotations(annotations) if annotations else block


def read_tagged_plain(reader: LineReader) -> Iterator[Block]:
    """Read mwetoolkit's TaggedPlainCorpus: `<mwepart id="1,2">word</mwepart>`."""
    for tokens, lengths, _ in _iter_tokens(reader, start_tag="<mwepart"):
        tokens = pc.replace_substring(tokens, "\0", " ")
        forms = pc.replace_substring_regex(tokens, MWE_PART.pattern, r"\2")
        block = Block.from_words(lengths, form=unescape_array(unescape_xml_array(forms)))
        expressions: dict[tuple[int, str], list[int]] = {}
        for row in np.flatnonzero(match_regex(tokens, MWE_PART.pattern)).tolist():
            sentence = int(np.searchsorted(block.sentence_offsets, row, "right")) - 1
            word_id = row - block.sentence_offsets[sentence] + 1
            for label in MWE_PART.sub(r"\1", tokens[row].as_py()).split(","):
                expressions.setdefault((sentence, label), []).append(word_id)
        annotations: MweAnnotations = {}
        for (sentence, label), word_ids in expressions.items():
            annotations.setdefault(sentence, []).append((label, word_ids))
        yield block.with_annotations(annotations) if annotations else block


def write_moses(blocks: Iterable[Block]) -> Iterator[bytes]:
    yield format_filetype_header("Moses").encode()
    for block in blocks:
        words = block.words
        lemmas, tags = words.fill_absent("lemma", ""), words.fill_absent("pos", "")
        factors = (words["form"], lemmas, tags, format_relations(words))
        tokens = join_columns(*(escape_array(factor, "$| #") for factor in factors), separator="|")
        yield join_to_bytes(words.join_sentences(tokens, " "))


def write_word_tag(blocks: Iterable[Block]) -> Iterator[bytes]:
    for block in blocks:
        words = block.words
        tokens = join_columns(
            escape_array(words["form"], " "), "/", escape_array(words["pos"], "/")
        )
        yield join_to_bytes(words.join_sentences(tokens, " "))


def write_plain(blocks: Iterable[Block]) -> Iterator[bytes]:
    """Write PlainCorpus. It cannot represent a gap, so discontinuous expressions are not joined."""
    yield format_filetype_header("PlainCorpus").encode()
    separators = to_arrow_strings([" ", "_", "\n"])
    space, underscore, line_break = range(len(separators))
    for block in blocks:
        words = block.words
        separator_ids = np.full(len(words), space, np.int8)
        for sentence, _, word_ids in iter_numbered_annotations(block, {}):
            if word_ids[-1] - word_ids[0] == len(word_ids) - 1:
                rows = words.sentence_offsets[sentence] + np.array(word_ids[:-1], int) - 1
                separator_ids[rows] = underscore
        separator_ids[words.sentence_offsets[1:] - 1] = line_break
        forms = escape_array(words["form"], "$_ #")
        yield join_to_bytes(join_columns(forms, separators.take(separator_ids)))


def write_tagged_plain(blocks: Iterable[Block]) -> Iterator[bytes]:
    yield format_filetype_header("TaggedPlainCorpus").encode()
    candidate_ids: dict[str, int] = {}
    for block in blocks:
        words = block.words
        labels_by_row: dict[int, list[str]] = {}
        for sentence, label, word_ids in iter_numbered_annotations(block, candidate_ids):
            sentence_start = int(words.sentence_offsets[sentence])
            for word_id in word_ids:
                labels_by_row.setdefault(sentence_start + word_id - 1, []).append(label)
        rows = np.array(list(labels_by_row), int)
        start_tags = (f'<mwepart id="{",".join(labels)}">' for labels in labels_by_row.values())
        tokens = join_columns(
            scatter_strings(to_arrow_strings(start_tags), rows, len(words)),
            escape_xml_array(escape_array(words["form"], "$ #")),
            scatter_strings(to_arrow_strings(["</mwepart>"] * len(rows)), rows, len(words)),
        )
        yield join_to_bytes(words.join_sentences(tokens, " "))
