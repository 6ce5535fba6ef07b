import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phraseme.runtime.packed_strings import PackedStrings, StringInterner

# A shared prefix and short suffixes, so that strings differ late, or only in length.
STRINGS = st.builds(
    lambda length, suffix: "a" * length + suffix, st.integers(0, 40), st.text(max_size=2)
)


@given(st.lists(st.lists(STRINGS, max_size=60), max_size=4))
def test_growing_interner_assigns_the_same_ids_as_a_dict(batches):
    interner, expected = StringInterner(0), {}
    for batch in batches:
        ids = interner.intern(PackedStrings.from_texts(batch))
        assert ids.tolist() == [expected.setdefault(value, len(expected)) for value in batch]
    assert interner.get_keys().to_texts() == list(expected)


def test_strings_with_colliding_hashes_get_distinct_ids():
    # Among 500,000 strings, about 30 pairs have the same 32-bit hash.
    values = [f"{index * 7919:018d}" for index in range(500_000)]
    _, distinct_values = PackedStrings.from_texts(values).intern()
    assert distinct_values.to_texts() == values


@given(st.lists(st.tuples(st.text(max_size=20), st.integers(0, 2**31 - 1)), min_size=1))
def test_appended_codes_round_trip(pairs):
    texts, codes = zip(*pairs, strict=True)
    compacted = PackedStrings.from_texts(texts).compact(np.array(codes))
    strings, actual_codes = compacted.split_codes()
    assert list(zip(strings.to_texts(), actual_codes, strict=True)) == pairs


def test_lone_surrogates_round_trip():
    texts = ["é\ud83d", "\ude00", "", "😀"]
    assert PackedStrings.from_texts(texts).to_texts() == texts
