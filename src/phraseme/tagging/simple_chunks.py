"""The tokenizer's fast path, for a chunk of one word, at most one mark, and white space.

Four in five distinct chunks are such. The general path gives them the same split chunk.
"""

import re
import unicodedata

import numpy as np

from phraseme.languages import LanguagePack
from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.runtime.packed_strings import PADDING, PackedStrings, StringInterner
from phraseme.tagging.chunks import (
    ENDS_LINE,
    FLAG_BYTE,
    INITIAL_LETTER_CATEGORIES,
    MAY_END_SENTENCE,
    MAY_START_SENTENCE,
    SPACE,
)

# The letters of a word, unless the pack has a `script`.
COMMON_LETTERS = "A-Za-zÀ-ÖØ-öø-ÿА-яЁё"
MAX_LETTER_COUNT = 40
# A split chunk has up to four separators and a flag byte, and omits the white space.
MAX_ADDED_BYTES = 4
# The class of a character. The bits below these are the boundary flags that it gives.
LETTER, MARK, WHITE_SPACE = 32, 64, 128
# The kernel decodes three bytes at most. A longer character gets a code above the BMP.
BMP_SIZE = 1 << 16


class SimpleChunkSplitter:
    """Splits the simple chunks of one language."""

    def __init__(self, language: LanguagePack) -> None:
        self._classes = classes = np.zeros(2 * BMP_SIZE, np.uint8)
        characters = str(np.arange(BMP_SIZE, dtype="<u4").data, "utf-32-le", "ignore")
        for letter in re.findall(f"[{language.script or COMMON_LETTERS}]", characters):
            is_initial = unicodedata.category(letter) in INITIAL_LETTER_CATEGORIES
            classes[ord(letter)] = LETTER | MAY_START_SENTENCE * is_initial
        classes[list(b",;:)")], classes[list(b".?")] = MARK, MARK | MAY_END_SENTENCE
        classes[SPACE], classes[list(b"\n\r")] = WHITE_SPACE, WHITE_SPACE | ENDS_LINE
        self._abbreviations = StringInterner(len(language.abbreviations))
        self._abbreviations.intern(PackedStrings.from_texts(language.abbreviations))

    def __call__(self, chunks: PackedStrings) -> tuple[PackedStrings, Array]:
        """Return the split chunks, and the rows at which they are invalid: the other chunks."""
        data, starts, ends = chunks
        target = np.zeros(chunks.count_bytes() + MAX_ADDED_BYTES * len(starts) + PADDING, np.uint8)
        offsets, word_ends = np.zeros(len(starts) + 1, np.int32), starts.copy()
        _split_simple_chunks(data, starts, ends, self._classes, target, offsets, word_ends)
        words = PackedStrings(data, starts, word_ends)
        is_other = (word_ends == starts) | (self._abbreviations.intern(words, add=False) >= 0)
        return PackedStrings(target, offsets[:-1], offsets[1:]), is_other.nonzero()[0]


@compile_kernel
def _split_simple_chunks(
    data: Array,  # (byte_count,) uint8, padded
    starts: Array,  # (chunk_count,) int32
    ends: Array,  # (chunk_count,) int32
    classes: Array,  # (2 * BMP_SIZE,) uint8, by code point
    target: Array,  # uint8, all 0, which is the separator; output
    offsets: Array,  # (chunk_count + 1,) int32, output: where each split chunk is in `target`
    word_ends: Array,  # (chunk_count,) int32, output: unchanged for a chunk that is not simple
) -> None:
    offset = 0
    for row in range(len(starts)):
        position = word_end = start = np.int64(starts[row])
        flags, letter_count, has_mark, space_count = FLAG_BYTE, 0, False, 0
        while position < ends[row]:
            lead = data[np.uint64(position)]
            next_position = position + 1 + (lead >= 0xC0) + (lead >= 0xE0)
            code = lead & 0xFF >> next_position - position
            while position + 1 < next_position:
                position += 1
                code = code << 6 | data[np.uint64(position)] & 0x3F
            character_class = classes[np.uint64(code)]
            if character_class & WHITE_SPACE:
                space_count += 1
            elif space_count or has_mark:
                break
            elif character_class & LETTER:
                character_class *= letter_count == 0  # Only the first letter gives a flag.
                letter_count, word_end = letter_count + 1, next_position
            # After one letter, a full stop may be that of an initial.
            elif character_class & MARK and letter_count > 1:
                has_mark = True
            else:
                break
            flags |= character_class & FLAG_BYTE - 1
            position = next_position
        if position == ends[row] and space_count and 0 < letter_count <= MAX_LETTER_COUNT:
            word_ends[row] = word_end
            while start < word_end:
                start, offset = start + 1, offset + 1
                target[np.uint64(offset)] = data[np.uint64(start - 1)]
            offset += 2 + 3 * has_mark
            target[np.uint64(offset - 2)] |= data[np.uint64(word_end)] * has_mark
            target[np.uint64(offset)] = flags | ENDS_LINE * (space_count > 2)
            offset += 1
        offsets[row + 1] = offset
