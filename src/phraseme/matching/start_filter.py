"""A filter for the tokens at which a trie's patterns may start, judged by their first two words.

Each word has one of 63 bits, by its hash. A hash table has, for each first word, the bits of the
second words that may follow it. It is read once per word type, so a token costs a few logical
operations, and the trie need not look up a first word.
"""

import numpy as np

from phraseme.matching.token_features import PART_MULTIPLIER, TAG
from phraseme.runtime.arrays import HASH_MULTIPLIER, Array, compile_kernel
from phraseme.runtime.intrinsics import select
from phraseme.tags import TAG_IDS

VERB, AUX = TAG_IDS["VERB"], TAG_IDS["AUX"]
# The columns of the table. As a first word: the words that may follow it directly, after a gap, and
# after a gap if it is a verb; then its largest gap. As a second word: its own bit.
ADJACENT, GAPPED, GAPPED_AFTER_VERB, MAX_GAP, OWN_BITS, COLUMN_COUNT = range(6)
BUCKET_SHIFT, MIN_BUCKET_COUNT = 20, 1 << 13
# In ADJACENT, this bit stands for a pattern that may end within its first token. Every type has it.
SINGLE_TOKEN_BIT = 1
MAX_READING_COUNT = 3
# A start is `index << INDEX_SHIFT | reading << READING_SHIFT | distance`. Its second word is at
# most `distance` tokens away. With a distance of 0, the trie must look up the token itself.
INDEX_SHIFT, READING_SHIFT, FIELD_MASK = 8, 4, 15


def allocate_start_filter(word_count: int) -> Array:
    """Return an empty table for patterns that have `word_count` distinct words."""
    return np.zeros((max(2 << word_count.bit_length(), MIN_BUCKET_COUNT), COLUMN_COUNT), np.int64)


@compile_kernel
def is_verb_type(attributes: Array, type_id: np.uint32) -> bool:
    """`attributes` is (type_count + 1, attribute_count) int64."""
    return bool((attributes[type_id, TAG] == VERB) | (attributes[type_id, TAG] == AUX))


@compile_kernel
def get_reading_column(reading: int, surface_column: int, lemma_column: int) -> int:
    """Return the attribute column of a reading. The third is PART_ACRONYMS, after PART_LEMMAS."""
    return lemma_column + reading - 1 if reading else surface_column


@compile_kernel
def add_pattern_start(
    table: Array,  # from `allocate_start_filter`, updated
    codes: Array,  # (word_count,) int64: the pattern's word hashes are `codes[start:end]`
    start: int,
    end: int,
    gap: int,
    needs_verb: bool,
) -> None:
    bucket = codes[start] >> BUCKET_SHIFT & len(table) - 1
    bit = SINGLE_TOKEN_BIT
    if end > start + 1:
        bit <<= max(codes[start + 1] & 63, 1)
        table[codes[start + 1] >> BUCKET_SHIFT & len(table) - 1, OWN_BITS] |= bit
    table[bucket, ADJACENT] |= bit
    table[bucket, GAPPED + needs_verb] |= bit * (gap > 0)
    table[bucket, MAX_GAP] = max(table[bucket, MAX_GAP], gap)


@compile_kernel
def select_starts(
    table: Array,  # from `allocate_start_filter`
    surface_column: int,
    lemma_column: int,
    by_parts: bool,  # adds the column after `lemma_column` as a third reading
    attributes: Array,  # (type_count + 1, attribute_count) int64
    type_ids: Array,  # (token_count,) int32
    type_rows: Array,  # (type_count + 1, MAX_READING_COUNT, COLUMN_COUNT) int64, zeroed work array
    starts: Array,  # (MAX_READING_COUNT * token_count,) int64, output
) -> int:
    """Write each reading of a token that passes the filter, and return their number."""
    for type_id in range(len(attributes)):
        # A token of several parts matches as many words, so its hash is that of none of them.
        has_parts = by_parts and attributes[type_id, PART_MULTIPLIER] != HASH_MULTIPLIER
        is_verb, may_end = is_verb_type(attributes, np.uint32(type_id)), has_parts
        surface_code = previous_code = attributes[type_id, surface_column]
        own_bits = -1 if has_parts else SINGLE_TOKEN_BIT
        for reading in range(2 + by_parts):
            code = attributes[type_id, get_reading_column(reading, surface_column, lemma_column)]
            if reading and code in (surface_code, previous_code):
                continue
            bucket, previous_code = np.uint64(code >> BUCKET_SHIFT & len(table) - 1), code
            for column in range(COLUMN_COUNT):
                type_rows[type_id, reading, column] = table[bucket, column]
            type_rows[type_id, reading, GAPPED] |= table[bucket, GAPPED_AFTER_VERB] * is_verb
            own_bits |= table[bucket, OWN_BITS]
            may_end |= table[bucket, ADJACENT] & SINGLE_TOKEN_BIT != 0
        for reading in range(MAX_READING_COUNT * may_end):
            type_rows[type_id, reading, ADJACENT] = SINGLE_TOKEN_BIT * (reading == 0)
            type_rows[type_id, reading, GAPPED] = 0
        type_rows[type_id, 0, OWN_BITS] = own_bits

    count, last = 0, len(type_ids) - 1
    for index in range(len(type_ids)):
        row, next_row = np.uint32(type_ids[index]), np.uint32(type_ids[min(index + 1, last)])
        for reading in range(2 + by_parts):
            shared_bits = type_rows[row, reading, ADJACENT] & type_rows[next_row, 0, OWN_BITS]
            distance = np.int64(shared_bits & ~SINGLE_TOKEN_BIT != 0)
            gapped_bits, offset = type_rows[row, reading, GAPPED], 2
            while gapped_bits and offset <= min(type_rows[row, reading, MAX_GAP] + 1, last - index):
                other_row = np.uint32(type_ids[np.uint64(index + offset)])
                is_second = gapped_bits & type_rows[other_row, 0, OWN_BITS] != 0
                distance, offset = select(is_second, offset, distance), offset + 1
            starts[np.uint64(count)] = index << INDEX_SHIFT | reading << READING_SHIFT | distance
            count += shared_bits | distance != 0
    return count
