"""Converting matches to ranges of the tagged text's tokens, of its bytes and of its characters."""

from typing import NamedTuple

import numpy as np

from phraseme.matching.matches import Matches, compute_span
from phraseme.matching.token_features import ARTICLE, LETTERS, ROLE, SUFFIX, EncodedTokens
from phraseme.matching.trie import MAX_ENTRY_SPAN
from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.tagging.built_in import TaggedText

MAX_RUNS_PER_MATCH = (MAX_ENTRY_SPAN + 1) // 2
# The two high bits of every byte of a UTF-8 character but the first.
CONTINUATION_BYTE = 0x80
# In UTF-8, a Hebrew letter is the lead byte and then a byte from ALEF to TAV.
HEBREW_LEAD_BYTE, ALEF, TAV = 0xD7, 0x90, 0xAA


class TokenRuns(NamedTuple):
    """The contiguous parts of matches. A match has one run, plus one per gap."""

    ranges: Array  # (run_count, 2) int64: the first and last token index in the tagged text
    offsets: Array  # (n + 1,) int64: each match's range of rows in `ranges`


def find_token_runs(matches: Matches, tokens: EncodedTokens, text: TaggedText) -> TokenRuns:
    """Return the runs of `matches`, extended over the attached tokens that matching skipped."""
    ranges = np.empty((len(matches) * MAX_RUNS_PER_MATCH, 2), np.int64)
    offsets = np.zeros(len(matches) + 1, np.int64)
    _fill_runs(
        *(matches.starts, matches.masks, tokens.text_indexes, tokens.attributes),
        *(text.type_ids, text.starts, ranges, offsets),
    )
    return TokenRuns(ranges[: offsets[-1]], offsets)


def compute_run_spans(
    runs: TokenRuns, tokens: EncodedTokens, text: TaggedText, has_prefixes: bool
) -> Array:
    """Return (run_count, 2) int64 byte offsets.

    With `has_prefixes`, a span excludes the prefixes that are not in the match: וב|בית הספר.
    """
    spans = np.empty_like(runs.ranges)
    _fill_spans(
        *(np.frombuffer(text.text, np.uint8), runs.ranges, tokens.attributes),
        *(text.type_ids, text.starts, text.lengths),
        has_prefixes,
        spans,
    )
    return spans


def convert_to_character_spans(
    byte_spans: Array, span_offsets: Array, data: bytes, text_starts: Array
) -> tuple[Array, list[int]]:
    """Convert spans in the concatenated UTF-8 texts `data` to code points in their own text.

    `span_offsets` groups the spans by match. Also return the offsets that group the matches by
    text. `text_starts` are int64 byte offsets.
    """
    spans, match_offsets = np.empty_like(byte_spans), np.zeros(len(text_starts) + 1, np.int64)
    _convert_spans(
        np.frombuffer(data, np.uint8), text_starts, byte_spans, span_offsets, spans, match_offsets
    )
    return spans, match_offsets.tolist()


@compile_kernel
def _fill_runs(
    starts: Array,  # (n,) int64
    masks: Array,  # (n,) int64
    text_indexes: Array,  # (token_count,) int64
    attributes: Array,  # (type_count + 1, attribute_count) int64
    type_ids: Array,  # (text_token_count,) int32
    byte_starts: Array,  # (text_token_count,) int32; equal within one written word
    ranges: Array,  # (capacity, 2) int64, output
    offsets: Array,  # (n + 1,) int64, output
) -> None:
    run_count = 0
    for row in range(len(starts)):
        for offset in range(compute_span(masks[row])):
            if not masks[row] >> offset & 1:
                continue
            index = text_indexes[starts[row] + offset]
            if not masks[row] << 1 >> offset & 1:  # The previous token is not in the match.
                is_attached = index > 0 and byte_starts[index - 1] == byte_starts[index]
                has_article = is_attached and attributes[type_ids[index - 1], ROLE] == ARTICLE
                ranges[run_count, 0] = index - has_article
                run_count += 1
            is_attached = index + 1 < len(type_ids) and byte_starts[index + 1] == byte_starts[index]
            has_suffix = is_attached and attributes[type_ids[index + 1], ROLE] == SUFFIX
            ranges[run_count - 1, 1] = index + has_suffix
        offsets[row + 1] = run_count


@compile_kernel
def _fill_spans(
    data: Array,  # (byte_count,) uint8
    ranges: Array,  # (run_count, 2) int64
    attributes: Array,  # (type_count + 1, attribute_count) int64
    type_ids: Array,  # (text_token_count,) int32
    byte_starts: Array,  # (text_token_count,) int32; equal within one written word
    byte_lengths: Array,  # (text_token_count,) uint16
    has_prefixes: bool,
    spans: Array,  # (run_count, 2) int64, output
) -> None:
    for run in range(len(ranges)):
        spans[run, 0] = byte_starts[ranges[run, 0]]
        spans[run, 1] = word_end = byte_starts[ranges[run, 1]] + byte_lengths[ranges[run, 1]]
        for side in range(2 if has_prefixes else 0):
            # A span starts where its first token does, and ends where the following token starts.
            token = previous = ranges[run, side] + side
            letter_count = 0
            while (
                0 < previous <= token < len(type_ids)
                and byte_starts[previous - 1] == byte_starts[token]
            ):
                previous -= 1
                letter_count += attributes[type_ids[previous], LETTERS]
            # Skip that many letters. Vowel points may lie between them.
            for index in range(byte_starts[token] if letter_count else word_end, word_end - 1):
                letter_count -= data[index] == HEBREW_LEAD_BYTE and ALEF <= data[index + 1] <= TAV
                if letter_count < 0:
                    spans[run, side] = index
                    break


@compile_kernel
def _convert_spans(
    data: Array,  # (byte_count,) uint8
    text_starts: Array,  # (text_count,) int64
    byte_spans: Array,  # (span_count, 2) int64
    span_offsets: Array,  # (n + 1,) int64
    spans: Array,  # (span_count, 2) int64, output
    match_offsets: Array,  # (text_count + 1,) int64, output
) -> None:
    match = 0
    for text in range(len(text_starts)):
        text_end = text_starts[text + 1] if text + 1 < len(text_starts) else len(data)
        position, character_offset = text_starts[text], 0
        while match + 1 < len(span_offsets) and byte_spans[span_offsets[match], 0] < text_end:
            for index in range(2 * span_offsets[match], 2 * span_offsets[match + 1]):
                # The position moves back only for a match inside the gap of the previous one.
                target, character_count = byte_spans[index // 2, index % 2], 0
                for byte_index in range(min(position, target), max(position, target)):
                    character_count += data[np.uint64(byte_index)] & 0xC0 != CONTINUATION_BYTE
                character_offset += character_count if target > position else -character_count
                spans[index // 2, index % 2], position = character_offset, target
            match += 1
        match_offsets[text + 1] = match
