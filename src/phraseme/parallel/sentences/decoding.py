"""The best path through a list of beads, and the posterior probability of each of its beads."""

from typing import NamedTuple

import numpy as np

from phraseme.parallel.sentences.lattice import IMPOSSIBLE
from phraseme.runtime.arrays import Array, compile_allocating_kernel
from phraseme.runtime.pairs import pack_pairs


class BeadPath(NamedTuple):
    """The beads of one document pair. A bead with an empty side is one unpaired sentence.

    Attributes:
        path: int64[bead + 1, 2]. Bead k holds the source and target sentences from path[k] up to
            path[k + 1].
        scores: float64[bead], the posterior probability of each bead.
    """

    path: Array
    scores: Array


def decode_beads(beads: Array, scores: Array) -> BeadPath:
    """Decode the output of `prune_lattice`: int64[bead, 4] ranges, and their final scores."""
    starts, ends = beads[:, ::2], beads[:, 1::2]
    _, cells = np.unique(pack_pairs(beads[:, :2], beads[:, 2:]).ravel(), return_inverse=True)
    posteriors, is_best = np.zeros(len(beads)), np.zeros(len(beads), bool)
    _run_forward_backward(cells.reshape(-1, 2), scores, cells.max() + 1, posteriors, is_best)

    # A run of unpaired sentences is split into a bead for each sentence.
    sizes = ends - starts
    is_paired = sizes.min(axis=1) > 0
    best = np.flatnonzero(is_best)[::-1]
    rows = np.repeat(best, np.where(is_paired[best], 1, sizes[best].sum(axis=1)))
    steps = np.where(is_paired[rows, None], sizes[rows], sizes[rows].clip(max=1))
    path = np.vstack([(0, 0), steps.cumsum(axis=0)])
    path_scores = posteriors[rows]
    for side in (0, 1):
        # Several beads may leave the same sentence unpaired, so their probabilities add up.
        weights, size = posteriors * ~is_paired, path[-1, side] + 1
        changes = np.bincount(starts[:, side], weights, size)
        changes -= np.bincount(ends[:, side], weights, size)
        is_unpaired = steps[:, 1 - side] == 0
        path_scores[is_unpaired] = changes.cumsum()[path[:-1][is_unpaired, side]]
    return BeadPath(path, path_scores.clip(0, 1))


@compile_allocating_kernel
def _run_forward_backward(
    cells: Array, scores: Array, cell_count: int, posteriors: Array, is_best: Array
) -> None:
    """Fill `posteriors`, float64[bead], and mark the best path in `is_best`, bool[bead].

    cells: int64[bead, 2], each bead's first and last cell, sorted by the last in descending order
    scores: float64[bead]
    """
    best, choices = np.full(cell_count, IMPOSSIBLE), np.zeros(cell_count, np.int64)
    forward, backward = np.full(cell_count, IMPOSSIBLE), np.full(cell_count, IMPOSSIBLE)
    best[0] = forward[0] = backward[-1] = 0
    for bead in range(len(scores) - 1, -1, -1):
        origin, cell = cells[bead, 0], cells[bead, 1]
        forward[cell] = np.logaddexp(forward[cell], forward[origin] + scores[bead])
        if best[origin] + scores[bead] > best[cell]:
            best[cell], choices[cell] = best[origin] + scores[bead], bead
    path_cell = cell_count - 1
    for bead in range(len(scores)):
        origin, cell = cells[bead, 0], cells[bead, 1]
        backward[origin] = np.logaddexp(backward[origin], backward[cell] + scores[bead])
        posteriors[bead] = np.exp(forward[origin] + scores[bead] + backward[cell] - forward[-1])
        if cell == path_cell and choices[cell] == bead:
            is_best[bead], path_cell = True, origin
