"""Pruning the alignment lattice to the beads that lie on a good path.

A bead pairs a group of source sentences with a group of target sentences. Its score is a weighted
sum of features, so that a path's probability is that of a conditional random field.
"""

from typing import NamedTuple

import numpy as np

from phraseme.parallel.sentences.band import Band
from phraseme.runtime.arrays import Array, compile_allocating_kernel, compile_kernel

IMPOSSIBLE = -1e30
# A bead is kept if its best path is within this score of the best of all.
BEAM_WIDTH = 8.0
# Repetitive text has many equal paths. The best path's beads are exempt from this limit.
MAX_BEADS_PER_ROW = 64
LENGTH_WEIGHT = 1.05
# For a bead whose sides end in different punctuation marks.
ENDING_PENALTY = 1.5


class SurfaceFeatures(NamedTuple):
    """One document in one language. All but `endings` are cumulative: float64[sentence + 1]."""

    lengths: Array  # characters, scaled to the source language
    join_scores: Array  # for sharing a bead with the previous sentence
    omission_scores: Array  # for having no counterpart
    endings: Array  # int8[sentence], final punctuation


class LexicalScores(NamedTuple):
    """The output of `score_groups`. Row i's score of sentence j is at index bases[i] + j."""

    forward: Array  # float32[cell, group size], target sentences given source groups
    forward_bases: Array  # int64[source sentence + 1]
    backward: Array
    backward_bases: Array
    weight: float


@compile_kernel
def _score_surface(
    i: int, j: int, m: int, n: int, source: SurfaceFeatures, target: SurfaceFeatures
) -> float:
    """Score the `m` source and `n` target sentences that end at cell (`i`, `j`)."""
    if m == 0 or n == 0:
        score = source.omission_scores[i] - source.omission_scores[i - m]
        return float(score + target.omission_scores[j] - target.omission_scores[j - n])
    # The variance of a difference of square roots does not depend on the sentence's size.
    source_length = np.sqrt(source.lengths[i] - source.lengths[i - m])
    target_length = np.sqrt(target.lengths[j] - target.lengths[j - n])
    score = -LENGTH_WEIGHT * abs(source_length - target_length)
    score -= ENDING_PENALTY * (source.endings[i - 1] != target.endings[j - 1])
    score += source.join_scores[i] - source.join_scores[i - m + 1]
    return float(score + target.join_scores[j] - target.join_scores[j - n + 1])


@compile_kernel
def _score_words(i: int, j: int, m: int, n: int, lexical: LexicalScores) -> float:
    score = 0.0
    if lexical.weight and m and n:
        for sentence in range(j - n, j):
            score += lexical.forward[lexical.forward_bases[i] + sentence, m - 1]
        for sentence in range(i - m, i):
            score += lexical.backward[lexical.backward_bases[j] + sentence, n - 1]
    return lexical.weight * score


@compile_allocating_kernel
def prune_lattice(
    band: Band,
    shapes: Array,
    priors: Array,
    source: SurfaceFeatures,
    target: SurfaceFeatures,
    lexical: LexicalScores,
    beads: Array,
    scores: Array,
) -> int:
    """Run the Viterbi algorithm in both directions, and return the number of beads in the beam.

    Args:
        shapes: int64[shape, 2], the sentence counts of each kind of bead.
        priors: float64[shape], their scores.
        beads: int64[capacity, 4]. Receives each bead's source and target range, by descending
            last cell. It needs MAX_BEADS_PER_ROW for each row, and one for each sentence.
        scores: float64[capacity]. Receives their scores, without the lexical part.
    """
    cell_count, last_row = band.offsets[-1], len(band.starts) - 1
    forward, choices = np.full(cell_count, IMPOSSIBLE), np.zeros(cell_count, np.int8)
    forward[0] = 0
    for i in range(last_row + 1):
        for j in range(band.starts[i], band.ends[i]):
            cell = band.offsets[i] + j - band.starts[i]
            for shape in range(len(shapes)):
                m, n = shapes[shape, 0], shapes[shape, 1]
                if i >= m and band.starts[i - m] <= j - n < band.ends[i - m]:
                    total = forward[band.offsets[i - m] + j - n - band.starts[i - m]]
                    total += priors[shape] + _score_surface(i, j, m, n, source, target)
                    total += _score_words(i, j, m, n, lexical)
                    if total > forward[cell]:
                        forward[cell], choices[cell] = total, shape
    backward = np.full(cell_count, IMPOSSIBLE)
    backward[-1] = 0
    bead_count, path_cell, threshold = 0, cell_count - 1, forward[-1] - BEAM_WIDTH
    for i in range(last_row, -1, -1):
        row_limit = bead_count + MAX_BEADS_PER_ROW
        for j in range(band.ends[i] - 1, band.starts[i] - 1, -1):
            cell = band.offsets[i] + j - band.starts[i]
            if forward[cell] + backward[cell] < threshold:
                continue
            for shape in range(len(shapes)):
                m, n = shapes[shape, 0], shapes[shape, 1]
                if i >= m and band.starts[i - m] <= j - n < band.ends[i - m]:
                    origin = band.offsets[i - m] + j - n - band.starts[i - m]
                    score = priors[shape] + _score_surface(i, j, m, n, source, target)
                    total = backward[cell] + score + _score_words(i, j, m, n, lexical)
                    is_best = cell == path_cell and shape == choices[cell]
                    if is_best or (bead_count < row_limit and forward[origin] + total > threshold):
                        backward[origin] = max(backward[origin], total)
                        beads[bead_count, 0], beads[bead_count, 1] = i - m, i
                        beads[bead_count, 2], beads[bead_count, 3] = j - n, j
                        scores[bead_count] = score
                        bead_count += 1
                        path_cell = origin if is_best else path_cell
    return bead_count
