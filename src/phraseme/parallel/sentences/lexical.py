"""Lexical evidence: IBM Model 1, learned from the documents' own confident pairs.

Each function serves both directions: `source` is the language that the model conditions on.
"""

from typing import NamedTuple

import numpy as np

from phraseme.parallel.cells import Cells, Side, index_cells
from phraseme.parallel.sentences.encoding import MAX_STEM_COUNT, EncodedSentences
from phraseme.runtime.arrays import (
    Array,
    compile_allocating_kernel,
    compile_kernel,
    compute_offsets,
    expand_ranges,
)

MAX_GROUP_SIZE = 5
EM_ITERATION_COUNT = 2
MAX_TRAINING_PAIR_COUNT = 6_000_000  # word pairs
MIN_PROBABILITY = 0.02
# The probability that a word is explained by the other sentence, rather than by its frequency.
TRANSLATION_WEIGHT = 0.5
COGNATE_PROBABILITY = 0.5
# Added to the count of each conditioning stem, so that rare stems claim little.
SMOOTHING_COUNT = 1.0
# Subtracted from each count, in place of leaving out the bead that is being scored.
DISCOUNT = 1.0
# A source token has half its weight at this distance from the diagonal of the bead.
HALF_WEIGHT_DISTANCE = 10.0


class TranslationTable(NamedTuple):
    """A sparse matrix of P(target stem | source stem) / P(target stem), by source stem."""

    offsets: Array  # int64[stem + 1]
    stems: Array  # int32[entry]
    ratios: Array  # float32[entry]
    # float64[stem], the probability that its entries leave. It generates stems by their frequency,
    # so that a word with no known translation is no evidence against a bead.
    residuals: Array


def train_table(
    source: EncodedSentences, target: EncodedSentences, beads: Array
) -> TranslationTable:
    """Learn from `beads`, int64[bead, 4]: the source and the target sentence ranges.

    Without beads, the table holds only cognates.
    """
    vocabulary_size = len(source.frequencies)
    ranges = np.column_stack([source.offsets[beads[:, :2]], target.offsets[beads[:, 2:]]])
    pair_counts = (ranges[:, 1] - ranges[:, 0]) * (ranges[:, 3] - ranges[:, 2])
    stride = int(pair_counts.sum()) // MAX_TRAINING_PAIR_COUNT + 1
    ranges = np.ascontiguousarray(ranges[::stride])
    cells, (target_stems, source_stems) = index_cells(
        _select_tokens(target.stems, ranges[:, 2:]), _select_tokens(source.stems, ranges[:, :2])
    )
    pair_ids, keys = cells.pair_ids, source_stems.astype(np.int64) * vocabulary_size + target_stems
    # A pair from one bead only would confirm that bead, right or wrong.
    last_beads, is_repeated = np.full(len(keys), -1, np.int32), np.zeros(len(keys), bool)
    _find_repeated_pairs(cells, last_beads, is_repeated)
    probabilities = np.where(source_stems == target_stems, 1.0, 0.1 * is_repeated)
    for _ in range(EM_ITERATION_COUNT):
        counts = np.zeros(len(keys))
        _count_links(target.stems, target.frequencies, ranges, pair_ids, probabilities, counts)
        probabilities = counts / (np.bincount(source_stems, counts)[source_stems] + SMOOTHING_COUNT)
    probabilities *= 1 - DISCOUNT / counts.clip(min=DISCOUNT)
    is_used = is_repeated & (probabilities > MIN_PROBABILITY)
    cognates = np.flatnonzero((source.frequencies > 0) & (target.frequencies > 0))
    # Equal stems of very different frequency, such as English and French `a`, are no cognates.
    similarity = source.frequencies[cognates] / target.frequencies[cognates]
    cognate_probabilities = COGNATE_PROBABILITY * np.minimum(similarity, 1 / similarity)
    keys = np.concatenate([keys[is_used], cognates * (vocabulary_size + 1)])
    order = np.argsort(keys, kind="stable")
    rows, stems = np.divmod(keys[order], vocabulary_size)
    probabilities = np.concatenate([probabilities[is_used], cognate_probabilities])[order]
    return TranslationTable(
        compute_offsets(np.bincount(rows, minlength=vocabulary_size)),
        stems.astype(np.int32),
        (probabilities / target.frequencies[stems]).astype(np.float32),
        (1 - np.bincount(rows, probabilities, vocabulary_size)).clip(min=0),
    )


def _select_tokens(stems: Array, ranges: Array) -> Side:
    """Return the stems in each of the token `ranges`, int64[bead, 2], as one line."""
    positions, offsets = expand_ranges(ranges[:, 0], ranges[:, 1] - ranges[:, 0])
    return Side(stems.take(positions).astype(np.int64), offsets)


@compile_kernel
def _find_repeated_pairs(cells: Cells, last_beads: Array, is_repeated: Array) -> None:
    """Flag the stem pairs that occur in more than one bead.

    last_beads: int32[stem pair], all -1; holds the last bead that has each pair
    is_repeated: bool[stem pair], all false; output
    """
    for bead in range(len(cells.offsets) - 1):
        for cell in range(cells.offsets[bead], cells.offsets[bead + 1]):
            pair = cells.pair_ids[cell]
            is_repeated[pair] |= 0 <= last_beads[pair] < bead
            last_beads[pair] = bead


@compile_kernel
def _count_links(
    target: Array,
    frequencies: Array,
    ranges: Array,
    pair_ids: Array,
    probabilities: Array,
    counts: Array,
) -> None:
    """The E-step. `pair_ids`, int32[word pair], indexes `probabilities` and `counts`, float64."""
    start = 0
    for bead in range(len(ranges)):
        source_count = ranges[bead, 1] - ranges[bead, 0]
        for token in range(ranges[bead, 2], ranges[bead, 3]):
            total = frequencies[target[token]] * source_count  # the NULL word
            for index in range(start, start + source_count):
                total += probabilities[pair_ids[index]]
            for index in range(start, start + source_count):
                counts[pair_ids[index]] += probabilities[pair_ids[index]] / total
            start += source_count


@compile_allocating_kernel
def score_groups(
    source: Array,
    source_offsets: Array,
    target: Array,
    target_offsets: Array,
    table: TranslationTable,
    starts: Array,
    ends: Array,
    scores: Array,
) -> None:
    """Score each target sentence against the groups of source sentences that end near it.

    Args:
        source, target: int32[token] stems, and their int64[sentence + 1] offsets.
        starts, ends: int64[source sentence + 1]. Row i scores these target sentences.
        scores: float32[cell, MAX_GROUP_SIZE], row after row. Column k gets the log-likelihood
            ratio of the target sentence, given the k + 1 sentences before row i.
    """
    sums = np.zeros((len(table.offsets) - 1, MAX_GROUP_SIZE), np.float32)
    scales, products = np.zeros(MAX_GROUP_SIZE), np.zeros(MAX_GROUP_SIZE)
    bases = np.ones(MAX_GROUP_SIZE)
    cell = ends[0] - starts[0]
    for row in range(1, len(starts)):
        for sign in (1, 0):  # Add the group's translations, score, and then clear them.
            residual = 1.0
            for size in range(min(row, MAX_GROUP_SIZE)):
                token_count = source_offsets[row] - source_offsets[row - size - 1]
                scales[size] = TRANSLATION_WEIGHT / (token_count + 1)
                for token in range(source_offsets[row - size - 1], source_offsets[row - size]):
                    residual += table.residuals[source[token]]
                    for entry in range(
                        table.offsets[source[token]], table.offsets[source[token] + 1]
                    ):
                        stem = table.stems[entry]
                        sums[stem, size] = sign * (sums[stem, size] + table.ratios[entry])
                bases[size] = 1 - TRANSLATION_WEIGHT + scales[size] * residual
            for sentence in range(starts[row], ends[row] if sign else 0):
                products[:] = 1
                for token in range(target_offsets[sentence], target_offsets[sentence + 1]):
                    total = 0.0
                    for size in range(MAX_GROUP_SIZE):
                        total += sums[target[token], size]
                        products[size] *= bases[size] + scales[size] * total
                for size in range(MAX_GROUP_SIZE):
                    scores[cell, size] = np.log(min(products[size], 1e300))
                cell += 1


@compile_allocating_kernel
def score_beads(
    source: Array, target: Array, ranges: Array, table: TranslationTable, scores: Array
) -> None:
    """Add each bead's log-likelihood ratio to `scores`, preferring links near its diagonal.

    Unlike `score_groups`, this sees on which side of a sentence boundary a translation lies. It
    is quadratic in the bead's length, so it is for the few beads that pruning leaves.

    Args:
        source, target: int32[token] stems.
        ranges: int64[bead, 4], the source and the target token ranges.
    """
    ratios = np.zeros(len(table.residuals), np.float32)
    sums = np.empty((2, MAX_GROUP_SIZE * MAX_STEM_COUNT), np.float32)
    for bead in range(len(ranges)):
        source_start, target_start = ranges[bead, 0], ranges[bead, 2]
        source_count, target_count = ranges[bead, 1] - source_start, ranges[bead, 3] - target_start
        if source_count == 0 or target_count == 0:
            continue
        sums[:, :target_count] = 1  # the NULL word
        step = np.float32(source_count / target_count / HALF_WEIGHT_DISTANCE)
        for i in range(source_count):
            stem = source[source_start + i]
            for entry in range(table.offsets[stem], table.offsets[stem + 1]):
                ratios[table.stems[entry]] += table.ratios[entry]
            residual = np.float32(table.residuals[stem])
            first_distance = np.float32((i + 0.5) / HALF_WEIGHT_DISTANCE - step / 2)
            for j in range(target_count):
                distance = first_distance - step * np.float32(j)
                weight = np.float32(1) / (np.float32(1) + distance * distance)
                sums[0, j] += weight * (ratios[target[target_start + j]] + residual)
                sums[1, j] += weight
            for entry in range(table.offsets[stem], table.offsets[stem + 1]):
                ratios[table.stems[entry]] = 0
        for j in range(target_count):
            scores[bead] += np.log1p(TRANSLATION_WEIGHT * (sums[0, j] / sums[1, j] - 1))
