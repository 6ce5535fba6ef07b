"""The trie's start filter and batched walk, against exhaustive searches."""

from itertools import combinations

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from phraseme.matching.token_features import TOKEN_ATTRIBUTES, EncodedTokens, hash_string
from phraseme.matching.trie import ANY_TAGS, ENTRY_PATTERN_SCHEMA, MAX_ENTRY_GAP, LexiconTrie
from phraseme.runtime.packed_strings import NO_STRINGS


def test_repeated_word_matches_at_every_combination_of_tokens():
    token_count, length = 20, 6
    values = ("\t".join("a" * length), MAX_ENTRY_GAP, ANY_TAGS, "", "", 1, 0, 0)
    row = dict(zip(ENTRY_PATTERN_SCHEMA.names, values, strict=True))
    trie = LexiconTrie(pa.Table.from_pylist([row], ENTRY_PATTERN_SCHEMA), any_gap=True)
    attributes = np.zeros((2, len(TOKEN_ATTRIBUTES)), np.int64)
    attributes[0, :2] = hash_string("a")
    type_ids, offsets = np.zeros(token_count, np.int32), np.array([0, token_count], np.int32)
    matches = trie.find(
        EncodedTokens(NO_STRINGS, attributes, type_ids, offsets, type_ids, type_ids)
    )
    expected = [
        list(indexes)
        for indexes in combinations(range(token_count), length)
        if indexes[-1] - indexes[0] < length + MAX_ENTRY_GAP
    ]
    assert sorted(matches.to_padded_positions().tolist()) == expected


def _build_tokens(words, sentence_offsets):
    """Each word is a form and a lemma."""
    attributes = np.zeros((len(words) + 1, len(TOKEN_ATTRIBUTES)), np.int64)
    attributes[:-1, :2] = [list(map(hash_string, word)) for word in words]
    type_ids, offsets = np.arange(len(words), dtype=np.int32), np.array(sentence_offsets, np.int32)
    return EncodedTokens(NO_STRINGS, attributes, type_ids, offsets, type_ids, type_ids)


LETTERS = st.sampled_from("abcd")


@given(
    words=st.lists(st.tuples(LETTERS, LETTERS), min_size=2, max_size=9),
    gaps=st.dictionaries(st.text(LETTERS, min_size=1, max_size=3), st.integers(0, 4), min_size=1),
    data=st.data(),
)
def test_matches_by_form_or_lemma_equal_brute_force(words, gaps, data):
    boundary = data.draw(st.integers(1, len(words) - 1))
    rows = [("\t".join(pattern), gap, ANY_TAGS, "", "", 1, 0, 0) for pattern, gap in gaps.items()]
    table = pa.table(list(zip(*rows, strict=True)), schema=ENTRY_PATTERN_SCHEMA)
    tokens = _build_tokens(words, [0, boundary, len(words)])
    matches = LexiconTrie(table, any_gap=True).find(tokens)
    expected = {
        (row, indexes[0], sum(1 << index - indexes[0] for index in indexes))
        for row, (pattern, gap) in enumerate(gaps.items())
        for sentence in (range(boundary), range(boundary, len(words)))
        for indexes in combinations(sentence, len(pattern))
        if indexes[-1] - indexes[0] < len(pattern) + gap
        and all(letter in words[index] for letter, index in zip(pattern, indexes, strict=True))
    }
    assert set(zip(matches.ids, matches.starts, matches.masks, strict=True)) == expected
