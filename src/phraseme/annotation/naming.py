"""Naming accepted matches: by the entry that matched, or else by their words."""

from collections.abc import Sequence

import numpy as np

from phraseme.annotation.candidates import BUILT_IN, TRAINED, USER
from phraseme.annotation.categories import infer_category
from phraseme.annotation.columns import encode_name
from phraseme.annotation.term_details import TermDetails
from phraseme.matching.matches import Matches
from phraseme.matching.token_features import (
    MAX_CITATION_LENGTH,
    EncodedTokens,
    TokenFeatureEncoder,
    write_citation_type_ids,
)
from phraseme.matching.trie import LexiconTrie
from phraseme.runtime.arrays import Array, compile_kernel
from phraseme.runtime.cache import PackedStringCache
from phraseme.runtime.intrinsics import allocate_on_stack, store_int64
from phraseme.runtime.packed_strings import PADDING, PackedStrings

# A cache key has an int32 pattern row for each source. If those may not give the whole name, the
# match's word types follow, each after a byte that UTF-8 never contains.
ROW_BYTE_COUNT, TYPE_SEPARATOR = 4 * (USER + 1), 0xFF
# An estimate. The kernel reports the size that it needs.
KEY_BYTES_PER_MATCH = 100


class MatchNamer:
    """Names the matches of `sources`, which are the tries from TRAINED to USER.

    `labels` maps categories to those of the training data, if a user trained the model.
    """

    def __init__(
        self,
        sources: Sequence[LexiconTrie],
        encoder: TokenFeatureEncoder,
        term_details: TermDetails | None,
        labels: dict[str, str] | None,
    ) -> None:
        self._sources, self._encoder = sources, encoder
        self._term_details, self._labels = term_details, labels
        trained, built_in, _, user = (source.has_full_name for source in sources)
        self._has_full_name = (trained, built_in & (labels is None), user)
        self._names = PackedStringCache(self._compute_names)

    def __call__(self, tokens: EncodedTokens, matches: Matches) -> PackedStrings:
        """Return each match's name, as `encode_name` writes it."""
        offsets = np.empty(len(matches) + 1, np.int32)
        capacity = KEY_BYTES_PER_MATCH * len(matches)
        while True:
            keys = np.empty(capacity + PADDING, np.uint8)
            size = _write_keys(
                *(matches.starts, matches.masks, matches.ids, *self._has_full_name),
                *(tokens.text_indexes, tokens.text_type_ids, tokens.attributes, *tokens.types),
                *(keys, offsets),
            )
            if size <= capacity:
                return self._names(PackedStrings(keys, offsets[:-1], offsets[1:]))
            capacity = size

    def _compute_names(self, keys: PackedStrings) -> PackedStrings:
        data = keys.data.data
        spans = zip(keys.starts.tolist(), keys.ends.tolist(), strict=True)
        return PackedStrings.from_texts(self._compute_name(data[start:end]) for start, end in spans)

    def _compute_name(self, key: memoryview) -> str:
        rows = key[:ROW_BYTE_COUNT].cast("i").tolist()
        expression, category, *details = self._get_source_name(rows)
        if not (expression and category):
            _, *encoded_types = bytes(key[ROW_BYTE_COUNT:]).split(bytes([TYPE_SEPARATOR]))
            types = list(map(bytes.decode, encoded_types))
            expression = expression or self._encoder.build_citation_form(types)
            if not category:
                category = infer_category(types)
                if self._labels and rows[USER] < 0:
                    category = self._labels.get(category) or category
        return encode_name(expression, category, *details)

    def _get_source_name(self, rows: list[int]) -> tuple[str, ...]:
        """Return the expression, category and term details that the sources give, or ""."""
        trained, built_in, pattern, user = map(LexiconTrie.get_entry_name, self._sources, rows)
        if user[0] and self._term_details:
            return *user, *self._term_details.get_values(rows[USER])
        built_in_category = built_in[1] if self._labels is None else ""
        return built_in[0] or trained[0], built_in_category or trained[1] or pattern[1]


@compile_kernel
def _write_keys(
    starts: Array,  # (n,) int64
    masks: Array,  # (n,) int64
    pattern_rows: Array,  # (n, USER + 1) int32
    is_trained_named: Array,  # (pattern_count + 1,) bool: `LexiconTrie.has_full_name`
    is_built_in_named: Array,  # likewise
    is_user_named: Array,  # likewise
    text_indexes: Array,  # (token_count,) int64
    text_type_ids: Array,  # (text_token_count,) int32
    attributes: Array,  # (type_count + 1, attribute_count) int64
    type_data: Array,  # (byte_count,) uint8
    type_starts: Array,  # (type_count,) int32
    type_ends: Array,  # (type_count,) int32
    keys: Array,  # (capacity + PADDING,) uint8, output
    offsets: Array,  # (n + 1,) int32, output
) -> int:
    """Return the number of bytes in all keys. If that exceeds `capacity`, they are incomplete."""
    type_ids = allocate_on_stack(MAX_CITATION_LENGTH, np.int32)
    size, capacity = 0, len(keys) - PADDING
    for match in range(len(starts)):
        offsets[match] = size
        for source in range(USER + 1):
            store_int64(keys, min(size, capacity), np.int64(pattern_rows[match, source]))
            size += 4
        if pattern_rows[match, USER] >= 0:
            is_named = is_user_named[pattern_rows[match, USER]]
        else:
            is_named = is_built_in_named[pattern_rows[match, BUILT_IN]]
            is_named |= is_trained_named[pattern_rows[match, TRAINED]]
        if is_named:
            continue
        type_count = write_citation_type_ids(
            starts[match], masks[match], text_indexes, text_type_ids, attributes, type_ids
        )
        for index in range(type_count):
            keys[min(size, capacity)] = TYPE_SEPARATOR
            size += 1
            for position in range(type_starts[type_ids[index]], type_ends[type_ids[index]]):
                keys[min(size, capacity)] = type_data[position]
                size += 1
    offsets[len(starts)] = size
    return size
