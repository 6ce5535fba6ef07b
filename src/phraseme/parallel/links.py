"""Symmetrization of word links. A link is a packed pair of a source and a target position."""

import numpy as np

from phraseme.runtime.arrays import Array, compile_kernel, find_run_offsets
from phraseme.runtime.pairs import unpack_pairs

GROW_DIAG_FINAL_AND = "grow-diag-final-and"
HEURISTICS = (GROW_DIAG_FINAL_AND, "union", "intersection", "forward", "backward")
# Bit flags for the directions that have a link.
FORWARD, BACKWARD = 1, 2
# In the order in which Moses tries them, because the result depends on it.
NEIGHBOUR_STEPS = ((-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1))


def filter_one_to_one(links: Array) -> Array:
    """Keep the links whose two tokens have no other link."""
    sources, targets = unpack_pairs(links)
    is_exclusive = (np.bincount(sources)[sources] == 1) & (np.bincount(targets)[targets] == 1)
    return np.asarray(links[is_exclusive])


def symmetrize_links(forward: Array, backward: Array, heuristic: str, line_offsets: Array) -> Array:
    """Combine two sorted arrays of links. `line_offsets` has each line's first source position."""
    if heuristic in ("forward", "backward"):
        return forward if heuristic == "forward" else backward
    # A stable sort merges the two sorted runs in linear time.
    merged = np.sort(np.concatenate([forward, backward]), kind="stable")
    union = merged.take(find_run_offsets(merged)[:-1])
    if heuristic == "union":
        return union
    directions = np.zeros(len(union), np.int64)
    directions[np.searchsorted(union, forward)] = FORWARD
    directions[np.searchsorted(union, backward)] |= BACKWARD
    is_selected = directions == FORWARD | BACKWARD
    if heuristic == GROW_DIAG_FINAL_AND and len(union):
        sources, targets = unpack_pairs(union)
        is_source_linked, is_target_linked = (
            np.bincount(positions[is_selected], minlength=positions.max() + 1) > 0
            for positions in (sources, targets)
        )
        link_offsets = np.searchsorted(sources, line_offsets)
        _grow_diag_final_and(
            sources,
            targets,
            link_offsets,
            directions,
            is_selected,
            is_source_linked,
            is_target_linked,
        )
    return np.asarray(union[is_selected])


@compile_kernel
def _grow_diag_final_and(
    sources: Array,
    targets: Array,
    link_offsets: Array,
    directions: Array,
    is_selected: Array,
    is_source_linked: Array,
    is_target_linked: Array,
) -> None:
    """Extend the intersection with links from the union, as Moses does.

    Args:
        sources: int64 (link_count,) source position of each link in the union, sorted.
        targets: int64 (link_count,).
        link_offsets: int64 (line_count + 1,) each line's first link.
        directions: int64 (link_count,) `FORWARD`, `BACKWARD` or both.
        is_selected: bool (link_count,), initially the intersection; updated in place.
        is_source_linked: bool (sources.max() + 1,) whether a token has a selected link; updated.
        is_target_linked: bool (targets.max() + 1,), likewise.
    """
    for line in range(len(link_offsets) - 1):
        start, end = link_offsets[line], link_offsets[line + 1]
        # grow-diag: add a neighbour of a selected link if either of its tokens is unlinked.
        has_grown = True
        while has_grown:
            has_grown = False
            for link in range(start, end):
                if not is_selected[link]:
                    continue
                for source_step, target_step in NEIGHBOUR_STEPS:
                    source, target = sources[link] + source_step, targets[link] + target_step
                    for other in range(start, end):
                        if sources[other] != source or targets[other] != target:
                            continue
                        if not (is_source_linked[source] and is_target_linked[target]):
                            is_selected[other] = has_grown = True
                            is_source_linked[source] = is_target_linked[target] = True
        # final-and: add any other link if both of its tokens are unlinked.
        for direction in (FORWARD, BACKWARD):
            for link in range(start, end):
                source, target = sources[link], targets[link]
                is_linked = is_source_linked[source] or is_target_linked[target]
                if directions[link] == direction and not is_linked:
                    is_selected[link] = is_source_linked[source] = is_target_linked[target] = True
