"""The variants of each candidate: the surface forms in which it occurs."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np

from phraseme.candidates.count_table import CountTable
from phraseme.candidates.spillable_count_table import SpillableCountTable
from phraseme.corpus.corpus import Corpus
from phraseme.evidence.occurrences import CANDIDATE_SHIFT, PENALTY_SHIFT, POSITION_MASK
from phraseme.matching.matches import INVERTED_FLAG, NO_WORD, expand_masks
from phraseme.runtime.arrays import Array, take_unchecked
from phraseme.tagging.word_types import HEADING


@dataclass(frozen=True)
class Variants:
    """A table with a row per distinct sequence of word types, grouped by candidate.

    The matrices are column-major, because NumPy reduces such short rows 20 times as fast that way.

    Attributes:
        candidates: The candidate's id.
        counts: The number of matches.
        words: (variant_count, max_length) word types, padded with `NO_WORD`.
        gaps: (variant_count, max_length) whether a gap precedes each word, in text order.
        inverted: Whether the first of `words` comes last in the text.
        categories: An index into `CATEGORIES`.
        verbal: 1 for a verbal expression, and otherwise 0.
        is_sentence_initial: Whether it starts a sentence or is in a heading, so that its
            capitalization is uninformative.
        example_positions: The corpus position of its best match.
        example_penalties: How poor an example that match's sentence is.
    """

    candidates: Array
    counts: Array
    words: Array
    gaps: Array
    inverted: Array
    categories: Array
    verbal: Array
    is_sentence_initial: Array
    example_positions: Array
    example_penalties: Array

    def get_columns(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]

    def take(self, rows: Array) -> "Variants":
        return Variants(*(column.T.take(rows, axis=-1).T for column in self.get_columns()))

    @staticmethod
    def concatenate(tables: Sequence["Variants"]) -> "Variants":
        """Stack the tables, padding them to the longest variant."""
        width = max(table.words.shape[1] for table in tables)
        columns = zip(*(table._pad(width).get_columns() for table in tables), strict=True)
        return Variants(*map(np.concatenate, columns))

    def _pad(self, width: int) -> "Variants":
        if self.words.shape[1] == width:
            return self
        padding = ((0, 0), (0, width - self.words.shape[1]))
        words = np.pad(self.words, padding, constant_values=NO_WORD)
        return replace(self, words=words, gaps=np.pad(self.gaps, padding))

    def __add__(self, other: "Variants") -> "Variants":
        return Variants.concatenate([self, other])

    @cached_property
    def gapped(self) -> Array:
        """Whether each variant is discontinuous or inverted."""
        return np.asarray(self.gaps.any(axis=1) | self.inverted)

    def look_up(self, type_values: Array, padding: float = NO_WORD) -> Array:
        """Return `type_values[words]`, with `padding` after each variant's last word."""
        padded_values = np.append(type_values, np.array(padding, type_values.dtype))
        return take_unchecked(padded_values, self.words)


def rotate_words(words: Array, steps: int) -> Array:
    """Rotate each row to the left by `steps`, leaving its padding at the end."""
    is_word = words != NO_WORD
    columns = (np.arange(words.shape[1]) + steps) % is_word.sum(axis=1, keepdims=True)
    return np.where(is_word, np.take_along_axis(words, columns, axis=1), NO_WORD)


def read_variants(table: SpillableCountTable, corpus: Corpus) -> Variants:
    """Decode `OccurrenceStatistics.variants`, reading each variant's words at its example."""
    variants = Variants.concatenate(list(table.map(_decode_variants)))
    words = corpus.get_type_ids(variants.example_positions, variants.words)
    words[variants.inverted] = rotate_words(words[variants.inverted], -1)
    variants = replace(variants, words=np.asfortranarray(words))
    in_heading = variants.look_up(corpus.vocabulary.has_note(HEADING), False).any(axis=1)
    variants = replace(variants, is_sentence_initial=variants.is_sentence_initial | in_heading)
    spill_if_large = corpus.workers.spill_if_large
    return Variants(*(spill_if_large(column.T).T for column in variants.get_columns()))


def _decode_variants(table: CountTable) -> Variants:
    """Unpack the table's values. In the result, `words` holds offsets from the example's start."""
    counts, ranks, masks, packed_flags = table.values.T
    offsets, flags = expand_masks(masks[:, None]), packed_flags >> 1
    return Variants(
        candidates=table.keys >> CANDIDATE_SHIFT,
        counts=counts.copy(),
        words=offsets,
        gaps=np.diff(np.asfortranarray(offsets), axis=1, prepend=np.int8(0)) > 1,
        inverted=(flags & INVERTED_FLAG) > 0,
        categories=(flags % INVERTED_FLAG >> 1).astype(np.int8),
        verbal=(flags & 1).astype(np.int8),
        is_sentence_initial=(packed_flags & 1).astype(bool),
        example_positions=ranks & POSITION_MASK,
        example_penalties=ranks >> PENALTY_SHIFT,
    )
