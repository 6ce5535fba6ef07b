"""A text as columns of tokens. Each tagging stage splits the tokens of the previous stage.

A stage describes the pieces of a token as a split string: before each piece a gap, which may be
empty, and after both a SEPARATOR. Anything after the last piece is ignored.
"""

from typing import NamedTuple

import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.runtime.intrinsics import PREFETCH_DISTANCE, prefetch
from phraseme.runtime.packed_strings import PackedStrings

# Control characters count as white space, so they cannot occur in a piece.
SEPARATOR = "\0"
# The columns of a piece's location in its token, in bytes. The LENGTH of a piece that keeps
# its token's span is 0, and so is the length of a token whose pieces have their own spans.
OFFSET, LENGTH = 0, 1


class Pieces(NamedTuple):
    """The pieces of some split strings."""

    forms: PackedStrings  # the distinct pieces
    ids: Array  # int32[piece_count], indices into `forms`
    locations: Array  # int32[piece_count, 2], OFFSET and LENGTH
    offsets: Array  # int32[string_count + 1], the index of each string's first piece

    @classmethod
    def parse(cls, split_strings: PackedStrings) -> "Pieces":
        data, starts, ends = split_strings
        # A piece takes at least one byte and two separators.
        capacity = split_strings.count_bytes() // 3
        spans, locations = np.empty((2, capacity), np.int32), np.empty((capacity, 2), np.int32)
        offsets = np.empty(len(starts) + 1, np.int32)
        count = _parse_split_strings(data, starts, ends, spans, locations, offsets)
        ids, forms = PackedStrings(data, spans[0, :count], spans[1, :count]).intern()
        return cls(forms, ids, locations[:count], offsets)


class TokenizedText(NamedTuple):
    """The tokens of a text, with their byte spans in its UTF-8 encoding."""

    forms: PackedStrings  # the distinct tokens
    ids: Array  # int32[token_count], indices into `forms`
    starts: Array  # int32[token_count]
    lengths: Array  # uint16[token_count]
    sentence_offsets: Array  # int32[sentence_count + 1], token indices

    def split_tokens(self, string_ids: Array, split_strings: PackedStrings) -> "TokenizedText":
        """Like `expand_tokens`, but every piece has the whole token's span."""
        pieces = Pieces.parse(split_strings)
        pieces.locations.fill(0)
        return self.expand_tokens(string_ids, pieces)

    def expand_tokens(self, string_ids: Array, pieces: Pieces) -> "TokenizedText":
        """Replace token `i` by the pieces of the split string `string_ids[i]`."""
        token_count = _count_pieces(string_ids, pieces.offsets)
        ids = np.empty(token_count, np.int32)
        starts = np.empty(token_count, np.int32)
        lengths = np.empty(token_count, np.uint16)
        sentence_offsets = self.sentence_offsets.copy()
        _expand_tokens(
            string_ids, self.starts, self.lengths,
            pieces.offsets, pieces.ids, pieces.locations,
            ids, starts, lengths, sentence_offsets,
        )  # fmt: skip
        return TokenizedText(pieces.forms, ids, starts, lengths, sentence_offsets)


class FormChoicePairs(NamedTuple):
    """The distinct (form, choice) pairs of a text. A choice is a tag or a segmentation."""

    ids: Array  # int32[token_count], each token's pair
    form_ids: Array  # int32[pair_count]
    choices: Array  # int32[pair_count]

    def build_cache_keys(self, forms: PackedStrings, codes: Array) -> PackedStrings:
        """Return each pair's form followed by its element of `codes`, as `split_codes` reads it."""
        return forms.take(self.form_ids).compact(codes)


def format_piece(piece: str) -> str:
    """Return the split string of one piece. Such strings can be concatenated."""
    return f"{SEPARATOR}{piece}{SEPARATOR}"


def group_form_choices(
    form_ids: Array, choices: Array, form_count: int, choice_count: int
) -> FormChoicePairs:
    """Group tokens by form id (below `form_count`) and choice (below `choice_count`)."""
    pair_ids = np.empty(len(form_ids), np.int32)
    pairs = np.empty((2, min(form_count * choice_count, len(form_ids))), np.int32)
    table = np.zeros((choice_count, form_count), np.int32)
    pair_count = _intern_pairs(form_ids, choices, table, pair_ids, pairs)
    return FormChoicePairs(pair_ids, pairs[0, :pair_count], pairs[1, :pair_count])


@compile_kernel
def _intern_pairs(
    form_ids: Array, choices: Array, table: Array, pair_ids: Array, pairs: Array
) -> int:
    """Number the distinct (form id, choice) pairs in order of appearance. Returns their number.

    form_ids: int32[token_count]
    choices: uint8[token_count]
    table: int32[choice_count, form_count], all 0; then each pair's id + 1
    pair_ids: int32[token_count], output
    pairs: int32[2, max_pair_count], output: form id and choice
    """
    pair_count = 0
    for token in range(len(form_ids)):
        form_id, choice = np.uint32(form_ids[token]), choices[token]
        if not table[choice, form_id]:
            pairs[0, pair_count] = form_id
            pairs[1, pair_count] = choice
            pair_count += 1
            table[choice, form_id] = pair_count
        pair_ids[token] = table[choice, form_id] - 1
    return pair_count


@compile_kernel
def _parse_split_strings(
    data: Array, starts: Array, ends: Array, spans: Array, locations: Array, offsets: Array
) -> int:
    """Find the pieces of each split string. Returns their total number.

    data: uint8[byte_count]
    starts, ends: int32[string_count]
    spans: int32[2, capacity], output: each piece's start and end in `data`
    locations: int32[capacity, 2], output: its OFFSET and LENGTH, without separators
    offsets: int32[string_count + 1], output
    """
    piece_count = 0
    for row in range(len(starts)):
        prefetch(data, starts[np.uint64(min(row + PREFETCH_DISTANCE, len(starts) - 1))])
        offsets[row] = piece_count
        separator_count = offset = length = 0
        for position in range(starts[row], ends[row]):
            if data[np.uint64(position)]:
                length += 1
                continue
            if separator_count % 2 and length:
                piece = np.uint64(piece_count)
                spans[0, piece], spans[1, piece] = position - length, position
                locations[piece, OFFSET], locations[piece, LENGTH] = offset, length
                piece_count += 1
            separator_count, offset, length = separator_count + 1, offset + length, 0
    offsets[len(starts)] = piece_count
    return piece_count


@compile_kernel
def _count_pieces(string_ids: Array, piece_offsets: Array) -> int:
    """Return the number of tokens that `_expand_tokens` writes.

    string_ids: int32[token_count]
    piece_offsets: int32[string_count + 1]
    """
    total = 0
    for token in range(len(string_ids)):
        string_id = string_ids[token]
        total += piece_offsets[np.uint32(string_id + 1)] - piece_offsets[np.uint32(string_id)]
    return total


@compile_kernel
def _expand_tokens(
    string_ids: Array,
    starts: Array,
    lengths: Array,
    piece_offsets: Array,
    form_ids: Array,
    locations: Array,
    new_ids: Array,
    new_starts: Array,
    new_lengths: Array,
    sentence_offsets: Array,
) -> None:
    """Write the pieces of each token's split string as new tokens.

    string_ids, starts: int32[token_count]
    lengths: uint16[token_count]
    piece_offsets: int32[string_count + 1]
    form_ids: int32[piece_count]
    locations: int32[piece_count, 2], OFFSET and LENGTH
    new_ids, new_starts: int32[new_token_count], output
    new_lengths: uint16[new_token_count], output
    sentence_offsets: int32[sentence_count + 1], input and output
    """
    # Unsigned indices need no check for negative values.
    token = new_token = np.uint64(0)
    one = np.uint64(1)
    for sentence in range(len(sentence_offsets)):
        sentence_end = np.uint64(sentence_offsets[sentence])
        while token < sentence_end:
            string_id, start, length = np.uint64(string_ids[token]), starts[token], lengths[token]
            piece = np.uint64(piece_offsets[string_id])
            end = np.uint64(piece_offsets[string_id + one])
            while piece < end:
                new_ids[new_token] = form_ids[piece]
                new_starts[new_token] = start + locations[piece, OFFSET]
                new_lengths[new_token] = locations[piece, LENGTH] | length
                piece += one
                new_token += one
            token += one
        sentence_offsets[sentence] = new_token
