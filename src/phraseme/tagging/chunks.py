"""Chunks, and the detection of sentence boundaries between them.

A chunk is a run of non-space characters with the white space that follows it: `(l'eau), `.

A split chunk is a split string, as `tokens` defines it, whose last byte has its boundary flags.
"""

import re
import unicodedata
from collections.abc import Iterable

import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.runtime.intrinsics import load_int64
from phraseme.runtime.packed_strings import PackedStrings, join_with_padding
from phraseme.tagging.tokens import Pieces, TokenizedText

SPACE = ord(" ")
# White space after which the sentence continues, whatever punctuation precedes it.
NON_TERMINATING_SPACE = "\x1e"
# UTF-8 sequences as little-endian integers.
NO_BREAK_SPACE = int.from_bytes("\u00a0".encode(), "little")
NARROW_NO_BREAK_SPACE = int.from_bytes("\u202f".encode(), "little")

# A chunk's sentence boundary flags.
ENDS_LINE = 1
MAY_END_SENTENCE = 2
IS_CLOSING_QUOTE = 4
MAY_START_SENTENCE = 8
# Set in every flag byte, so that it differs from the separator.
FLAG_BYTE = 16

# Includes `line_wrapping.WRAP_FILLER`, but not NON_TERMINATING_SPACE.
SPACES = r"\t\n\f\r\x1f \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000"
# A tab or three spaces separate the cells of a table, and count as a line break.
_search_line_break = re.compile(r"[\n\r\f\t\x85\u2028\u2029]|   ").search
_search_sentence_end = re.compile(rf"""\0[.!?…]++["'’”»)\]\0\x1f]*+[{SPACES}»\0]*+\Z""").search
_match_closing_quote = re.compile(rf"\0[»”]\0[{SPACES}]*").fullmatch
_match_sentence_start = re.compile(
    rf"""["'‘“„(\[\0\x1f]*+(?:[0-9«]|[-–—]\0[{SPACES}]|(\w))"""
).match
# The Unicode categories of uppercase letters, and of the letters of caseless scripts.
INITIAL_LETTER_CATEGORIES = ("Lu", "Lo")


def compute_boundary_flags(split_chunk: str) -> int:
    """Return the flags of a split chunk that has no flag byte yet."""
    flags = ENDS_LINE if _search_line_break(split_chunk) else 0
    if _search_sentence_end(split_chunk):
        flags |= MAY_END_SENTENCE
    elif _match_closing_quote(split_chunk):
        flags |= IS_CLOSING_QUOTE
    if match := _match_sentence_start(split_chunk):
        letter = match[1]
        if not letter or unicodedata.category(letter) in INITIAL_LETTER_CATEGORIES:
            flags |= MAY_START_SENTENCE
    return flags


def find_chunks(
    text: bytes, unbroken_spans: Iterable[tuple[int, int]] = (), extra_starts: Iterable[int] = ()
) -> tuple[Array, Array, PackedStrings]:
    """Return each chunk's id and byte offset in `text`, and the distinct chunks.

    A chunk also starts at each of `extra_starts`, but never inside one of `unbroken_spans`. Both
    are ascending byte offsets.
    """
    data = join_with_padding([text])
    # Sized for the worst case. Pages that the kernel does not write are never committed.
    offsets = np.empty(len(text) // 2 + 3, np.int32)
    chunk_count = _find_chunk_offsets(data, len(text), offsets)
    offsets = offsets[: chunk_count + 1]
    if new_offsets := list(extra_starts):
        offsets = np.concatenate((offsets, new_offsets), dtype=np.int32)
        offsets.sort(kind="stable")  # This merges the two runs.
    if spans := list(unbroken_spans):
        interiors = np.array([(start + 1, end) for start, end in spans], np.int32)
        inner_ranges = offsets.searchsorted(interiors)
        inner_rows = [row for first, end in inner_ranges.tolist() for row in range(first, end)]
        offsets = np.delete(offsets, inner_rows)
    starts, ends = offsets[:-1], offsets[1:]
    chunk_ids, distinct_chunks = PackedStrings(data, starts, ends).intern()
    return chunk_ids, starts, distinct_chunks


def assemble_tokens(
    split_chunks: PackedStrings, chunk_ids: Array, chunk_starts: Array
) -> TokenizedText:
    """Expand each chunk of a text into its tokens. `split_chunks` is indexed by chunk id."""
    pieces = Pieces.parse(split_chunks)
    flags = split_chunks.data.take(split_chunks.ends - 1)
    sentence_offsets = np.empty(len(chunk_ids) + 1, np.int32)
    offset_count = _find_sentence_offsets(chunk_ids, flags, pieces.offsets, sentence_offsets)
    lengths = np.zeros(len(chunk_ids), np.uint16)
    chunks = TokenizedText(
        split_chunks, chunk_ids, chunk_starts, lengths, sentence_offsets[:offset_count]
    )
    return chunks.expand_tokens(chunk_ids, pieces)


@compile_kernel
def _find_chunk_offsets(data: Array, byte_count: int, offsets: Array) -> int:
    """Write the byte offset of each chunk, then `byte_count`. Returns the number of chunks.

    data: uint8[byte_count + PADDING]
    offsets: int32[byte_count // 2 + 3], output
    """
    offsets[0] = 0
    chunk_count = min(byte_count, 1)
    was_space = False
    multibyte_space_end = 0
    for position in range(byte_count):
        if data[position] | 0x20 == 0xE2:  # 0xC2 or 0xE2: the first byte of a no-break space
            block = load_int64(data, position)
            multibyte_space_end = position + 2 * (block & 0xFFFF == NO_BREAK_SPACE)
            multibyte_space_end += 3 * (block & 0xFFFFFF == NARROW_NO_BREAK_SPACE)
        is_space = (data[position] <= SPACE) | (position < multibyte_space_end)
        # Branchless: always write, and advance only at the start of a chunk.
        offsets[np.uint32(chunk_count)] = position
        chunk_count += was_space & (not is_space)
        was_space = is_space
    offsets[chunk_count] = byte_count
    return chunk_count


@compile_kernel
def _find_sentence_offsets(
    chunk_ids: Array, flags: Array, token_offsets: Array, sentence_offsets: Array
) -> int:
    """Write each sentence's first chunk, then `chunk_count`. Returns the number of offsets.

    chunk_ids: int32[chunk_count], the text
    flags: uint8[distinct_count]
    token_offsets: int32[distinct_count + 1], each distinct chunk's first token
    sentence_offsets: int32[chunk_count + 1], output
    """
    sentence_count = previous_flags = second_previous_flags = 0
    starts_sentence = True
    for position in range(len(chunk_ids)):
        chunk_id = chunk_ids[position]
        current_flags = flags[np.uint32(chunk_id)]
        # French puts a space before a closing quotation mark: « C'est fini. » Il partit.
        follows_end = (previous_flags & MAY_END_SENTENCE > 0) | (
            (previous_flags & IS_CLOSING_QUOTE > 0) & (second_previous_flags & MAY_END_SENTENCE > 0)
        )
        starts_sentence |= (previous_flags & ENDS_LINE > 0) | (
            follows_end & (current_flags & MAY_START_SENTENCE > 0)
        )
        if starts_sentence and token_offsets[chunk_id + 1] > token_offsets[chunk_id]:
            sentence_offsets[sentence_count] = position
            sentence_count += 1
            starts_sentence = False
        second_previous_flags, previous_flags = previous_flags, current_flags
    sentence_offsets[sentence_count] = len(chunk_ids)
    return sentence_count + 1
