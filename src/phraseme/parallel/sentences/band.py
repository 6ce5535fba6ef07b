"""The band: the cells of the alignment lattice that are searched."""

from bisect import bisect_left
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from phraseme.runtime.arrays import Array, compute_offsets

# A run of this many sentence lengths rarely matches by chance, even in 100,000 sentences.
FINGERPRINT_LENGTH = 14
MAX_FINGERPRINT_COUNT = 2500
# One anchor in this many is used, so that a false anchor lies inside its neighbours' rectangle.
ANCHOR_STRIDE = 3


class Band(NamedTuple):
    """Row i holds the cells (i, j) for starts[i] <= j < ends[i]. Cell (i, j) follows i source
    sentences and j target sentences.

    Attributes:
        starts, ends: int64[source sentence + 1], both non-decreasing.
        offsets: int64[source sentence + 2], the index of each row's first cell.
    """

    starts: Array
    ends: Array
    offsets: Array


def build_band(path: Array, margin: int) -> Band:
    """Cover the rectangles between consecutive points of `path`, and `margin` cells around them.

    `path` is int64[point, 2]: monotone lattice points from (0, 0) to the last cell.
    """
    source_count, target_count = path[-1]
    rows = np.arange(source_count + 1)
    before = np.maximum(np.searchsorted(path[:, 0], rows - margin, "left") - 1, 0)
    after = np.minimum(np.searchsorted(path[:, 0], rows + margin, "right"), len(path) - 1)
    starts, ends = path[before, 1], path[after, 1] + 1
    assert starts[0] == 0 and ends[-1] == target_count + 1
    return Band(starts, ends, compute_offsets(ends - starts))


def find_anchors(source_lengths: Array, target_lengths: Array) -> Array:
    """Return a monotone path through points where runs of sentence lengths match.

    This locates a missing chapter without a quadratic search, in any pair of scripts. Lengths are
    square roots, on one scale.
    """
    end = (len(source_lengths), len(target_lengths))
    if min(end) <= FINGERPRINT_LENGTH:
        return np.array([(0, 0), end])
    source_runs, target_runs = (
        np.lib.stride_tricks.sliding_window_view(lengths.astype(np.float32), FINGERPRINT_LENGTH)
        for lengths in (source_lengths, target_lengths)
    )
    target_runs = np.ascontiguousarray(target_runs)
    half_norms = np.square(target_runs).sum(axis=1) / 2
    stride = max(len(source_runs) // MAX_FINGERPRINT_COUNT, FINGERPRINT_LENGTH // 2)
    points = [
        (index, int(np.argmax(target_runs @ source_runs[index] - half_norms)))
        for index in range(0, len(source_runs), stride)
    ]
    anchors = _find_increasing_subsequence(points)[ANCHOR_STRIDE:-ANCHOR_STRIDE:ANCHOR_STRIDE]
    return np.array([(0, 0), *anchors, end])


def _find_increasing_subsequence(points: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the longest subsequence whose second coordinates increase, in O(n log n)."""
    tails: list[int] = []
    tail_indexes: list[int] = []
    predecessors = []
    for index, (_, value) in enumerate(points):
        length = bisect_left(tails, value)
        predecessors.append(tail_indexes[length - 1] if length else -1)
        tails[length : length + 1], tail_indexes[length : length + 1] = [value], [index]
    subsequence, index = [], tail_indexes[-1]
    while index >= 0:
        subsequence.append(points[index])
        index = predecessors[index]
    return subsequence[::-1]


def split_large_rectangles(path: Array, max_cell_count: int) -> Array:
    """Add points along the diagonal of each rectangle that is too large to search in full."""
    max_width = max(max_cell_count // max(path[-1].max(), 1), 1)
    points = [path[:1]]
    for start, end in pairwise(path):
        step_count = int((end - start).min()) // max_width + 1
        points.append(np.linspace(start, end, step_count + 1)[1:].astype(np.int64))
    return np.concatenate(points)
