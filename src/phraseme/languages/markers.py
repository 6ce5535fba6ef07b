"""A compiled screen for paragraphs that have enough markers of a language.

It is hundreds of times faster than the language model, which then sees only the other paragraphs.
"""

import re
from functools import cache

import numpy as np

from phraseme.languages import LanguagePack
from phraseme.runtime.arrays import Array, compile_kernel

# Words are compared by a hash of 18 bits, so about 1 in 2,000 other words counts as a marker.
HASH_MASK = (1 << 18) - 1
HASH_MULTIPLIER = 263
# The first UTF-8 bytes of U+0080 to U+00BF and of U+2000 to U+2FFF: punctuation and spaces.
LATIN_PUNCTUATION_LEAD_BYTE, GENERAL_PUNCTUATION_LEAD_BYTE = 0xC2, 0xE2
# By byte: its value in a word, with ASCII letters in lowercase, or 0 if it separates words.
LETTER_VALUES = np.array(
    [bytes([byte]).lower()[0] * (byte > 127 or chr(byte).isalpha()) for byte in range(256)],
    np.uint8,
)
LETTER_VALUES[[LATIN_PUNCTUATION_LEAD_BYTE, GENERAL_PUNCTUATION_LEAD_BYTE]] = 0


def screen_paragraphs(
    data: bytes, offsets: Array, language: LanguagePack, bytes_per_marker: int, script: str = ""
) -> Array:
    """Return whether each paragraph has one marker, plus one for every `bytes_per_marker` bytes.

    Paragraph `i` is `data[offsets[i]:offsets[i + 1]]`, and ends with a line break. A word in the
    language's own script, or in the character ranges `script`, counts as a marker.
    """
    is_accepted = np.empty(len(offsets) - 1, bool)
    is_marker, is_script_byte = _build_marker_tables(language, script or language.script)
    _screen_paragraphs(
        np.frombuffer(data, np.uint8),
        offsets,
        LETTER_VALUES,
        is_marker,
        is_script_byte,
        bytes_per_marker,
        is_accepted,
    )
    return is_accepted


@cache
def _build_marker_tables(language: LanguagePack, script: str) -> tuple[Array, Array]:
    """Return masks over word hashes, and over the first UTF-8 bytes of the script's letters."""
    is_marker, is_script_byte = np.zeros(HASH_MASK + 1, bool), np.zeros(256, bool)
    for marker in language.markers:
        word_hash = 0
        for byte in marker.encode():
            word_hash = (word_hash * HASH_MULTIPLIER + byte) & HASH_MASK
        is_marker[word_hash] = True
    for first, last in re.findall(r"(.)(?:-(.))?", script):
        is_script_byte[first.encode()[0] : (last or first).encode()[0] + 1] = True
    return is_marker, is_script_byte


@compile_kernel
def _screen_paragraphs(
    data: Array,  # (byte_count,) uint8
    offsets: Array,  # (paragraph_count + 1,) int64
    letter_values: Array,  # LETTER_VALUES
    is_marker: Array,  # (HASH_MASK + 1,) bool
    is_script_byte: Array,  # (256,) bool
    bytes_per_marker: int,
    is_accepted: Array,  # (paragraph_count,) bool, output
) -> None:
    for paragraph in range(len(is_accepted)):
        position, end = offsets[paragraph], offsets[paragraph + 1]
        missing_count = 1 + (end - position) // bytes_per_marker
        # A paragraph in the language is accepted after a few words, and its rest is not read.
        while missing_count and position < end:
            word_start, word_hash = position, 0
            while position < end and letter_values[data[position]]:
                word_hash = word_hash * HASH_MULTIPLIER + letter_values[data[position]]
                position += 1
            if position > word_start:
                missing_count -= is_marker[word_hash & HASH_MASK] | is_script_byte[data[word_start]]
            if position < end:
                separator = data[position]
                position += 1 + (separator == LATIN_PUNCTUATION_LEAD_BYTE)
                position += 2 * (separator == GENERAL_PUNCTUATION_LEAD_BYTE)
        is_accepted[paragraph] = missing_count == 0
