"""Annotated expressions as a table, and CUPT's notation for them: `1:VID;2` on each word."""

from dataclasses import dataclass
from itertools import chain, pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    compute_positions_in_runs,
    expand_groups,
    find_run_offsets,
    intern_values,
    join_columns,
    join_runs,
    to_arrow_strings,
    to_numpy,
)

# From a sentence index to its expressions: each a label and the 1-based IDs of its words.
MweAnnotations: TypeAlias = dict[int, list[tuple[str, list[int]]]]


@dataclass(frozen=True)
class ExpressionTable:
    """One row per expression. The rows of a sentence are adjacent."""

    labels: pa.Array
    sentences: Array  # int64[n]
    word_indexes: Array  # int64, from the start of the text; ascending within an expression
    offsets: Array  # int64[n + 1], each expression's range in `word_indexes`

    @classmethod
    def from_annotations(
        cls, annotations: MweAnnotations, sentence_offsets: Array
    ) -> "ExpressionTable":
        """`sentence_offsets` has the index of each sentence's first word."""
        expressions = list(chain.from_iterable(annotations.values()))
        sentences = np.array([index for index, items in annotations.items() for _ in items], int)
        lengths = np.array([len(word_ids) for _, word_ids in expressions], int)
        word_ids = np.fromiter(chain.from_iterable(sorted(ids) for _, ids in expressions), int)
        word_indexes = sentence_offsets[sentences].repeat(lengths) + word_ids - 1
        labels = to_arrow_strings([label for label, _ in expressions])
        return cls(labels, sentences, word_indexes, compute_offsets(lengths))

    def to_annotations(self, sentence_offsets: Array) -> MweAnnotations:
        """Invert `from_annotations`."""
        first_words = sentence_offsets[self.sentences].repeat(self.lengths)
        word_ids = (self.word_indexes - first_words + 1).tolist()
        annotations: MweAnnotations = {}
        for sentence, label, (start, end) in zip(
            self.sentences.tolist(),
            self.labels.to_pylist(),
            pairwise(self.offsets.tolist()),
            strict=True,
        ):
            annotations.setdefault(sentence, []).append((label, word_ids[start:end]))
        return annotations

    @classmethod
    def parse_cells(
        cls, cells: pa.Array, word_indexes: Array, sentence_offsets: Array
    ) -> "ExpressionTable":
        """Parse the `cells` of the ascending `word_indexes`. Rows are in order of first word."""
        code_lists = pc.split_pattern(cells, ";")
        word_indexes = word_indexes[to_numpy(pc.list_parent_indices(code_lists))]
        sentences = np.searchsorted(sentence_offsets, word_indexes, "right") - 1
        code_ids, codes = intern_values(code_lists.flatten())
        parts = [code.partition(":") for code in codes.to_pylist()]
        number_ids, numbers = intern_values(to_arrow_strings([part[0] for part in parts]))
        rows, _ = intern_values(pa.array(sentences * len(numbers) + number_ids[code_ids]))
        order, offsets = np.argsort(rows, kind="stable"), compute_offsets(np.bincount(rows))
        first_codes = order[offsets[:-1]]
        labels = to_arrow_strings([part[2] for part in parts]).take(code_ids[first_codes])
        return cls(labels, sentences[first_codes], word_indexes[order], offsets)

    def format_cells(self) -> tuple[pa.Array, Array]:
        """Invert `parse_cells`. Only the first word of an expression has its label."""
        numbers = join_columns(compute_positions_in_runs(find_run_offsets(self.sentences)) + 1)
        codes = pa.concat_arrays([numbers, join_columns(numbers, ":", self.labels)])
        code_ids = self.word_rows + len(self) * (compute_positions_in_runs(self.offsets) == 0)
        order = np.argsort(self.word_indexes, kind="stable")
        word_indexes = self.word_indexes[order]
        cell_offsets = find_run_offsets(word_indexes)
        cells = join_runs(codes.take(code_ids[order]), cell_offsets, ";")
        return cells, word_indexes[cell_offsets[:-1]]

    def __len__(self) -> int:
        return len(self.sentences)

    @property
    def lengths(self) -> Array:
        """The number of words in each expression."""
        return np.diff(self.offsets)

    @property
    def word_rows(self) -> Array:
        """The row of each element of `word_indexes`."""
        return np.arange(len(self)).repeat(self.lengths)

    def take(self, rows: Array) -> "ExpressionTable":
        members, offsets = expand_groups(rows, self.offsets)
        labels = self.labels.take(rows)
        return ExpressionTable(labels, self.sentences[rows], self.word_indexes[members], offsets)

    def join_words(self, values: pa.Array, separator: str) -> pa.Array:
        """Join the `values` of each expression's words. `values` has one string for each word."""
        return join_runs(values.take(self.word_indexes), self.offsets, separator)

    def compute_keys(self) -> pa.Array:
        """Return a value for each expression that is equal for those with the same words."""
        buffers = [pa.py_buffer(8 * self.offsets), pa.py_buffer(self.word_indexes)]
        return pa.Array.from_buffers(pa.large_binary(), len(self), [None, *buffers])

    def drop_duplicates(self) -> "ExpressionTable":
        """Keep only the first of the expressions with the same words."""
        key_ids, _ = intern_values(self.compute_keys())
        return self.take(np.unique(key_ids, return_index=True)[1])

    def drop_repeated_words(self) -> "ExpressionTable":
        """List each word of an expression only once."""
        is_kept = np.diff(self.word_indexes, prepend=-1) != 0
        is_kept[self.offsets[:-1]] = True
        offsets = compute_offsets(is_kept)[self.offsets]
        return ExpressionTable(self.labels, self.sentences, self.word_indexes[is_kept], offsets)
