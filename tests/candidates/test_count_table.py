"""Count tables with examples against dictionaries."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phraseme.candidates.count_table import CountTable
from phraseme.runtime.arrays import sort_with_order

ROWS = st.lists(st.tuples(st.integers(-4, 4), st.integers(0, 3), st.integers(0, 99)))


def build_table(rows):
    matrix = np.array(rows, np.int64).reshape(-1, 3)
    return CountTable.from_examples(*sort_with_order(matrix[:, 0]), matrix[:, 1:].copy())


@given(ROWS, ROWS)
def test_sum_of_tables_counts_each_key_and_keeps_its_first_best_example(first, second):
    examples_by_key = {}
    for key, *example in sorted(first + second, key=lambda row: row[:2]):
        examples_by_key.setdefault(key, []).append(example)
    expected = [[len(examples), *examples[0]] for examples in examples_by_key.values()]
    for table in (build_table(first + second), build_table(first) + build_table(second)):
        assert table.keys.tolist() == list(examples_by_key)
        assert table.values.tolist() == expected
