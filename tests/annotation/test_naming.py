"""A match's name passes through cache keys and JSON unchanged."""

import json

from hypothesis import given
from hypothesis import strategies as st

import phraseme
from phraseme.annotation.columns import NAME_KEYS, decode_names, encode_name
from phraseme.annotation.naming import KEY_BYTES_PER_MATCH
from phraseme.runtime.packed_strings import PackedStrings


@given(st.lists(st.lists(st.text(), min_size=2, max_size=len(NAME_KEYS))))
def test_names_are_json_and_decode_to_their_values(value_lists):
    names = [encode_name(*values) for values in value_lists]
    expected = [dict(zip(NAME_KEYS, values, strict=False), score=0) for values in value_lists]
    assert [json.loads(name + "0}") for name in names] == expected
    ids, distinct_names = decode_names(PackedStrings.from_texts(names))
    assert [distinct_names[name_id] for name_id in ids] == expected


def test_category_is_inferred_from_words_that_exceed_the_key_buffer():
    entry = f"red {'ab' * KEY_BYTES_PER_MATCH} tape"
    [match] = phraseme.annotate(f"We saw the {entry}.", "en", lexicon=[entry]).expressions
    assert (match["expression"], match["category"]) == (entry, "compound")
