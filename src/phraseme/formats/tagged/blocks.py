"""`Block`: a batch of sentences as CoNLL-U columns, which can represent every tagged format."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from phraseme.formats.tagged.expressions import ExpressionTable, MweAnnotations
from phraseme.runtime.arrays import (
    Array,
    compute_offsets,
    compute_positions_in_runs,
    expand_groups,
    join_columns,
    join_runs,
    scatter_strings,
    to_arrow_strings,
    to_numpy,
)

CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
# CoNLL-U's placeholder for a missing value.
ABSENT = "_"
# CUPT's value in the `mwe` column for a word that is in no expression.
NO_EXPRESSION = "*"


@dataclass(frozen=True)
class Block:
    """One row per CoNLL-U line: a word, a multiword token or an empty node.

    If a word has several heads, its `head` and `deprel` values are joined by `;`.
    """

    columns: dict[str, pa.Array]  # any of CONLLU_COLUMNS, and `mwe` in CUPT's notation
    sentence_offsets: Array  # int[sentence_count + 1], row indices
    comments: pa.Array  # for each sentence, its comment lines with their line breaks
    has_native_tags: bool = False  # whether the primary tag is `xpos`, and `upos` is mapped from it

    @classmethod
    def from_words(cls, sentence_lengths: Array, **columns: pa.Array) -> "Block":
        """Build a block from word columns. Empty sentences are dropped; "" becomes ABSENT."""
        offsets = compute_offsets(sentence_lengths[sentence_lengths > 0])
        ids = join_columns(compute_positions_in_runs(offsets) + 1)
        columns = {
            name: pc.if_else(pc.equal(values, ""), ABSENT, values)
            for name, values in columns.items()
        }
        comments = pa.repeat("", len(offsets) - 1)
        return cls({"id": ids, **columns}, offsets, comments, has_native_tags=True)

    @classmethod
    def concatenate(cls, blocks: list["Block"]) -> "Block":
        names = dict.fromkeys(name for block in blocks for name in block.columns)
        columns = {name: pa.concat_arrays([block[name] for block in blocks]) for name in names}
        lengths = np.concatenate([np.diff(block.sentence_offsets) for block in blocks])
        comments = pa.concat_arrays([block.comments for block in blocks])
        return cls(columns, compute_offsets(lengths), comments, blocks[0].has_native_tags)

    def __len__(self) -> int:
        """The number of rows."""
        return int(self.sentence_offsets[-1])

    def __getitem__(self, name: str) -> pa.Array:
        """Return a column, which is all ABSENT if it is missing. `pos` is the primary tag."""
        if name == "pos":
            name = "xpos" if self.has_native_tags and "xpos" in self.columns else "upos"
        return self.columns[name] if name in self.columns else pa.repeat(ABSENT, len(self))

    def fill_absent(self, name: str, fallback: pa.Array | str) -> pa.Array:
        """Return the column `name`, with `fallback` wherever its value is ABSENT."""
        values = self[name]
        return pc.if_else(pc.equal(values, ABSENT), fallback, values)

    @cached_property
    def is_word(self) -> Array:
        """False for the rows of multiword tokens and empty nodes."""
        return to_numpy(pc.ascii_is_decimal(self["id"]))

    @cached_property
    def words(self) -> "Block":
        """The block without the rows of multiword tokens and empty nodes."""
        if self.is_word.all():
            return self
        columns = {name: values.filter(self.is_word) for name, values in self.columns.items()}
        return replace(self, columns=columns, sentence_offsets=self.word_offsets)

    @cached_property
    def word_offsets(self) -> Array:
        """The `sentence_offsets` of `words`."""
        return np.asarray(compute_offsets(self.is_word)[self.sentence_offsets])

    def with_columns(self, **columns: pa.Array) -> "Block":
        """Add or replace columns that have one value per row."""
        return replace(self, columns=self.columns | columns)

    def with_word_columns(self, **columns: pa.Array) -> "Block":
        """Add or replace columns that have one value per word. Other rows keep their values."""
        mask = pa.array(self.is_word)
        return self.with_columns(
            **{
                name: pc.replace_with_mask(self[name], mask, values)
                for name, values in columns.items()
            }
        )

    def take(self, sentence_indices: Array) -> "Block":
        rows, offsets = expand_groups(sentence_indices, self.sentence_offsets)
        columns = {name: values.take(rows) for name, values in self.columns.items()}
        return Block(columns, offsets, self.comments.take(sentence_indices), self.has_native_tags)

    def join_sentences(self, row_texts: pa.Array, separator: str, end: str = "\n") -> pa.Array:
        """Return one string per sentence: its `row_texts` joined by `separator`, then `end`."""
        return join_columns(join_runs(row_texts, self.sentence_offsets, separator), end)

    def get_expressions(self) -> ExpressionTable:
        """Parse the `mwe` column."""
        cells = self["mwe"].filter(self.is_word)
        is_empty = to_numpy(pc.is_in(cells, to_arrow_strings([ABSENT, NO_EXPRESSION])))
        indexes = np.flatnonzero(~is_empty)
        return ExpressionTable.parse_cells(cells.take(indexes), indexes, self.word_offsets)

    def with_expressions(self, expressions: ExpressionTable) -> "Block":
        """Replace the `mwe` column."""
        cells, word_indexes = expressions.format_cells()
        rows = np.flatnonzero(self.is_word)[word_indexes]
        return self.with_columns(mwe=scatter_strings(cells, rows, len(self), NO_EXPRESSION))

    def get_annotations(self) -> MweAnnotations:
        """Return `get_expressions` as Python objects."""
        return self.get_expressions().to_annotations(self.word_offsets)

    def with_annotations(self, annotations: MweAnnotations) -> "Block":
        """Call `with_expressions` with Python objects."""
        expressions = ExpressionTable.from_annotations(annotations, self.word_offsets)
        return self.with_expressions(expressions)


def iter_numbered_annotations(
    block: Block, candidate_ids: dict[str, int]
) -> Iterator[tuple[int, str, list[int]]]:
    """Yield each expression's sentence index, mwetoolkit candidate id and word IDs.

    A numeric label is its own id. Other expressions get one by their lemmas from `candidate_ids`,
    which is updated so that ids stay consistent across blocks.
    """
    words, table = block.words, block.get_expressions()
    keys = iter(table.join_words(words.fill_absent("lemma", words["form"]), " ").to_pylist())
    for sentence, expressions in table.to_annotations(block.word_offsets).items():
        for (label, word_ids), key in zip(expressions, keys, strict=False):
            if not label.isdigit():
                label = str(candidate_ids.setdefault(key, len(candidate_ids) + 1))
            yield sentence, label, word_ids
