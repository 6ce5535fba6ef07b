import random

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phraseme.runtime.arrays import (
    MAX_UNFILTERED_SET_SIZE,
    MIN_PRESORTED_SIZE,
    allocate_aligned,
    argsort_strings,
    expand_ranges,
    find_indices,
    intern_integers,
    sort_with_order,
    take_unchecked,
    to_arrow_strings,
)

# Small keys beside a large one differ only in the bits that the row numbers replace.
KEYS = st.integers(-(2**63), 2**63 - 1) | st.integers(-9, 9)


@given(st.lists(KEYS))
def test_sort_with_order_agrees_with_a_stable_sort(values):
    sorted_keys, order = sort_with_order(np.array(values, np.int64))
    assert sorted_keys.tolist() == sorted(values)
    assert order.tolist() == sorted(range(len(values)), key=values.__getitem__)


@given(st.lists(KEYS))
def test_intern_integers_numbers_the_distinct_values_in_order(values):
    ids, distinct = intern_integers(np.array(values, np.int64))
    assert distinct.tolist() == sorted(set(values))
    assert distinct[ids].tolist() == values


@given(st.lists(st.integers(-3, 2), min_size=6, max_size=6), st.sampled_from("CF"))
def test_take_unchecked_agrees_with_indexing_in_either_memory_order(indices, memory_order):
    values = np.array([0.5, 1.5, 2.5])
    matrix = np.array(np.reshape(indices, (2, 3)), np.int32, order=memory_order)
    result = take_unchecked(values, matrix)
    assert result.tolist() == values[matrix].tolist()
    assert result.flags[memory_order]


def test_aligned_array_is_writable_and_starts_at_a_cache_line():
    array = allocate_aligned((3, 5), np.int16)
    array[:] = 7
    assert (array.sum(), array.ctypes.data % 64) == (105, 0)


@given(st.lists(st.sampled_from([*"abcde", None])), st.lists(st.sampled_from([*"abc", None])))
def test_find_indices_in_a_large_set_agrees_with_list_index(values, listed_values):
    value_set = ["z"] * MAX_UNFILTERED_SET_SIZE + listed_values
    expected = [value_set.index(value) if value in listed_values else -1 for value in values]
    assert find_indices(to_arrow_strings(values), to_arrow_strings(value_set)).tolist() == expected


def test_many_strings_are_sorted_as_by_python():
    generator = random.Random(0)
    words = (
        "".join(generator.choices("ab é\0я", k=generator.randrange(12))) for _ in range(30_000)
    )
    values = list(dict.fromkeys(words))[5:]
    assert len(values) > MIN_PRESORTED_SIZE
    order = argsort_strings(to_arrow_strings(["padding", *values])[1:])
    assert [values[index] for index in order] == sorted(values)


@given(st.lists(st.tuples(st.integers(-99, 99), st.integers(0, 5))))
def test_expand_ranges_agrees_with_range(pairs):
    values, offsets = expand_ranges(*np.array(pairs, np.int64).reshape(-1, 2).T)
    actual = [values[offsets[row] : offsets[row + 1]].tolist() for row in range(len(pairs))]
    assert actual == [list(range(start, start + length)) for start, length in pairs]
