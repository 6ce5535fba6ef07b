"""Splitting lines into columns agrees with `str.split`."""

from hypothesis import given
from hypothesis import strategies as st

from phraseme.formats.tagged.cells import split_cells
from phraseme.runtime.arrays import to_arrow_strings


@given(st.lists(st.text("aé😀\t", max_size=8), max_size=6), st.integers(1, 4), st.integers(0, 2))
def test_cells_equal_those_of_split(lines, column_count, start):
    columns, cell_counts = split_cells(to_arrow_strings(lines)[start:], "\t", column_count)
    rows = [line.split("\t") for line in lines[start:]]
    assert cell_counts.tolist() == list(map(len, rows))
    assert [column.to_pylist() for column in columns] == [
        ["".join(row[index : index + 1]) for row in rows] for index in range(column_count)
    ]
