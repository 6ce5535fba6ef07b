"""The pass that gathers each candidate's variants, neighbours, dispersion and context vectors."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import iadd
from typing import NamedTuple

import numpy as np

from phraseme.candidates.count_table import CountTable
from phraseme.candidates.counting import Candidates
from phraseme.candidates.spillable_count_table import SpillableCountTable
from phraseme.corpus.corpus import ShardView
from phraseme.corpus.vocabulary import Vocabulary
from phraseme.evidence.context_vectors import ContextVectors
from phraseme.evidence.dispersion import Dispersion
from phraseme.runtime.arrays import (
    HASH_MULTIPLIER,
    Array,
    compile_kernel,
    match_regex,
    sort_with_order,
    take_unchecked,
)
from phraseme.runtime.intrinsics import count_trailing_zeros, select
from phraseme.tagging.word_types import HEADING
from phraseme.tags import get_tag_ids

# A count table's key is `candidate << CANDIDATE_SHIFT | item`, where the item is a neighbour's word
# type or a variant's hash.
CANDIDATE_SHIFT = 36
ITEM_MASK = (1 << CANDIDATE_SHIFT) - 1
# An example's rank is `penalty << PENALTY_SHIFT | position`, and the lowest rank is the best.
PENALTY_SHIFT = 48
POSITION_MASK = (1 << PENALTY_SHIFT) - 1
MAX_SENTENCE_PENALTY = 1000
IDEAL_SENTENCE_LENGTH, TOKENS_PER_LENGTH_PENALTY = 18, 3
LEFT_KEY, RIGHT_KEY, VARIANT_KEY = range(3)


@dataclass(frozen=True)
class OccurrenceStatistics:
    """Sums over all matches of each candidate.

    Attributes:
        left: Counts of the word type before a match; `len(vocabulary)` at a sentence boundary.
        right: Counts of the word type after a match, likewise.
        variants: For each variant its count, then its best example's rank, token mask and
            `2 * match flags + is sentence-initial`.
        dispersion: Where in the corpus the matches are.
        context_vectors: None unless they were requested.
        has_neighbours: False if `left` and `right` were left empty.
    """

    left: SpillableCountTable
    right: SpillableCountTable
    variants: SpillableCountTable
    dispersion: Dispersion
    context_vectors: ContextVectors | None
    has_neighbours: bool


class _ShardStatistics(NamedTuple):
    tables: list[CountTable]  # left neighbours, right neighbours, variants
    dispersion_arguments: tuple[Array, Array, int]  # of `Dispersion.add_shard`
    context_arguments: tuple[Array, ...]  # of `ContextVectors.add_shard`


class _PartialSums(NamedTuple):
    tables: list[SpillableCountTable]
    dispersion: Dispersion
    context_vectors: ContextVectors | None


def gather_occurrence_statistics(
    candidates: Candidates, neighbours: bool, context_vectors: bool = False
) -> OccurrenceStatistics:
    """Run the pass. Without `neighbours`, `left` and `right` stay empty."""
    corpus, candidate_count = candidates.corpus, len(candidates)
    token_count = len(corpus)
    type_penalties = compute_example_penalties(corpus.vocabulary)
    context_model = ContextVectors(candidates) if context_vectors else None

    def gather_shard(view: ShardView) -> _ShardStatistics:
        return _gather_shard(view, candidates, type_penalties, neighbours, context_model)

    def sum_shards(results: Iterator[_ShardStatistics]) -> _PartialSums:
        tables = [SpillableCountTable(corpus.workers, CANDIDATE_SHIFT, 3) for _ in range(3)]
        dispersion = Dispersion(candidate_count, token_count)
        vectors = context_model.create_accumulator(candidate_count) if context_model else None
        for result in results:
            if vectors:
                vectors.add_shard(*result.context_arguments)
            for table, shard_table in zip(tables, result.tables, strict=True):
                table.add(shard_table)
            dispersion.add_shard(*result.dispersion_arguments)
        return _PartialSums(tables, dispersion, vectors)

    partial_sums = corpus.fold("Gathering evidence", gather_shard, sum_shards)
    (left, right, variants), dispersion, vectors = next(partial_sums)
    for partial in partial_sums:
        left, right, variants = map(iadd, (left, right, variants), partial.tables)
        dispersion += partial.dispersion
        if vectors and partial.context_vectors:
            vectors += partial.context_vectors
    if vectors:
        vectors.candidate_sums = corpus.workers.spill_if_large(vectors.candidate_sums)
    return OccurrenceStatistics(left, right, variants, dispersion, vectors, neighbours)


def compute_example_penalties(vocabulary: Vocabulary) -> Array:
    """For each word type, how much it lowers a sentence's value as an example.

    Rare words, symbols, names and headings make a sentence hard to read out of context.
    """
    is_rare = vocabulary.counts < max(2, vocabulary.counts.sum() // 1_000_000)
    is_irregular = match_regex(vocabulary.forms, r"[^\pL.,'-]|^-|\pL\.$")
    is_name = np.isin(vocabulary.tags, get_tag_ids("PROPN", "X"))
    in_heading = vocabulary.has_note(HEADING)
    return np.asarray(is_rare + 2 * is_irregular + is_name + 2 * in_heading, np.int32)


def compute_sentence_penalties(view: ShardView, type_penalties: Array) -> Array:
    """Return (sentence_count,) int32: the sum of `type_penalties`, and a penalty for length."""
    token_penalties = take_unchecked(type_penalties, view.words)
    penalties: Array = np.add.reduceat(token_penalties, view.sentences[:-1], dtype=np.int32)
    length_errors = np.abs(np.diff(view.sentences) - IDEAL_SENTENCE_LENGTH)
    penalties += length_errors // TOKENS_PER_LENGTH_PENALTY
    return penalties


def _gather_shard(
    view: ShardView,
    candidates: Candidates,
    type_penalties: Array,
    neighbours: bool,
    context_model: ContextVectors | None,
) -> _ShardStatistics:
    matches = candidates.find_matches(view)
    sentence_penalties = compute_sentence_penalties(view, type_penalties)
    keys, examples = np.empty((3, len(matches)), np.int64), np.empty((len(matches), 3), np.int64)
    sentence_ids = np.empty(len(matches), np.int32)
    _describe_matches(
        *(view.words, view.sentences, np.minimum(sentence_penalties, MAX_SENTENCE_PENALTY)),
        *(view.offset, len(candidates.corpus.vocabulary)),
        *(matches.ids, matches.starts, matches.masks, matches.flags),
        *(keys, examples, sentence_ids),
    )
    variant_keys, order = sort_with_order(keys[VARIANT_KEY])
    variants = CountTable.from_examples(variant_keys, order, examples)
    context_arguments: tuple[Array, ...] = ()
    if context_model:
        match_columns = (take_unchecked(column, order) for column in (matches.ids, sentence_ids))
        context_arguments = (*context_model.compute_sentence_vectors(view), *match_columns)
    neighbour_keys = keys[:VARIANT_KEY, : len(matches) * neighbours]
    tables = [*map(CountTable.from_keys, neighbour_keys), variants]
    return _ShardStatistics(tables, (matches.ids, matches.starts, view.offset), context_arguments)


@compile_kernel
def _describe_matches(
    words: Array,  # (token_count,) int32: word types
    sentence_offsets: Array,  # (sentence_count + 1,) int32
    sentence_penalties: Array,  # (sentence_count,) int32
    shard_offset: int,  # the corpus position of `words[0]`
    boundary_type: int,  # the word type that stands for a sentence boundary
    candidate_ids: Array,  # (match_count,) int32
    starts: Array,  # (match_count,) int32
    masks: Array,  # (match_count,) int64
    flags: Array,  # (match_count,) int8
    keys: Array,  # (3, match_count) int64, output: LEFT_KEY, RIGHT_KEY and VARIANT_KEY
    examples: Array,  # (match_count, 3) int64, output: as in `OccurrenceStatistics.variants`
    sentence_ids: Array,  # (match_count,) int32, output
) -> None:
    """Compute the count-table keys of each match, and describe it as an example."""
    sentence = 0
    for row in range(len(starts)):
        start, mask = np.int64(starts[row]), masks[row]
        if start < sentence_offsets[np.uint64(sentence)]:  # The matches of the next origin begin.
            sentence = 0
        while sentence_offsets[np.uint64(sentence + 1)] <= start:
            sentence += 1
        is_initial = start == sentence_offsets[np.uint64(sentence)]
        variant_hash, end = np.int64(is_initial) << 40, start
        while mask:
            position = start + count_trailing_zeros(mask)
            if position > end:  # A gap hashes alike whatever its words or length.
                variant_hash = (variant_hash + 1) * HASH_MULTIPLIER
                variant_hash ^= variant_hash >> 29
            variant_hash = (variant_hash + words[np.uint64(position)] + 3) * HASH_MULTIPLIER
            variant_hash ^= variant_hash >> 29
            mask, end = mask & mask - 1, position + 1
        is_final = end == sentence_offsets[np.uint64(sentence + 1)]
        key_prefix = np.int64(candidate_ids[row]) << CANDIDATE_SHIFT
        keys[LEFT_KEY, row] = key_prefix | select(is_initial, boundary_type, words[start - 1])
        keys[RIGHT_KEY, row] = key_prefix | select(is_final, boundary_type, words[end - is_final])
        keys[VARIANT_KEY, row] = key_prefix | variant_hash & ITEM_MASK
        penalty = np.int64(sentence_penalties[np.uint64(sentence)])
        examples[row, 0] = penalty << PENALTY_SHIFT | shard_offset + start
        examples[row, 1], examples[row, 2] = masks[row], 2 * flags[row] + is_initial
        sentence_ids[row] = sentence
