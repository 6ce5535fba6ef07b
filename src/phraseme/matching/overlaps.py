"""Overlap resolution: selecting matches that share no token. One may lie in another's gap."""

import numpy as np

from phraseme.matching.matches import Matches, compute_span
from phraseme.matching.patterns.tree import MAX_PATTERN_SPAN
from phraseme.runtime.arrays import Array, compile_kernel


def select_disjoint_matches(matches: Matches, order: Array | None = None) -> Array:
    """Return (n,) bool: keep each match unless it shares a token with one kept before it.

    `order` lists the rows from the highest priority to the lowest. The default is row order.
    """
    starts = matches.starts.astype(np.int64, copy=False)
    order = np.arange(len(matches)) if order is None else order
    is_used = np.zeros(starts.max(initial=0) + MAX_PATTERN_SPAN, bool)
    keep = np.zeros(len(matches), bool)
    _select_greedily(starts, matches.masks, order, is_used, keep)
    return keep


@compile_kernel
def _select_greedily(
    starts: Array,  # (n,) int64
    masks: Array,  # (n,) int64
    order: Array,  # (n,) int64
    is_used: Array,  # (token_count,) bool, work array
    keep: Array,  # (n,) bool, output
) -> None:
    for row in order:
        span, is_free = compute_span(masks[row]), True
        for offset in range(span):
            is_free &= not (masks[row] >> offset & 1 and is_used[starts[row] + offset])
        if is_free:
            keep[row] = True
            for offset in range(span):
                is_used[starts[row] + offset] |= masks[row] >> offset & 1 == 1
