"""Symmetrization heuristics, against an implementation on sets."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from phraseme.parallel.links import GROW_DIAG_FINAL_AND, symmetrize_links
from phraseme.runtime.pairs import pack_pairs, unpack_pairs

LENGTH = 6
# For each token, the 1-based index of the token that it is linked to, or 0 for none.
ONE_WAY_ALIGNMENTS = st.lists(st.integers(0, LENGTH), min_size=LENGTH, max_size=LENGTH)


def compute_grow_diag_final_and(forward, backward):
    """Follow Koehn's description of the heuristic."""
    links, previous_links = forward & backward, None
    steps = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]

    def count_unlinked_tokens(point):
        return sum(all(link[axis] != point[axis] for link in links) for axis in (0, 1))

    while links != previous_links:
        previous_links = set(links)
        for source, target in np.ndindex(LENGTH, LENGTH):
            for source_step, target_step in steps if (source, target) in links else ():
                point = (source + source_step, target + target_step)
                if point in forward | backward and count_unlinked_tokens(point) >= 1:
                    links.add(point)
    for point in sorted(forward) + sorted(backward):
        if count_unlinked_tokens(point) == 2:
            links.add(point)
    return links


@given(ONE_WAY_ALIGNMENTS, ONE_WAY_ALIGNMENTS)
def test_heuristics_equal_set_operations(sources, targets):
    forward = {(source - 1, target) for target, source in enumerate(sources) if source}
    backward = {(source, target - 1) for source, target in enumerate(targets) if target}
    packed = [
        pack_pairs(*np.array(sorted(links), int).reshape(-1, 2).T) for links in (forward, backward)
    ]
    for heuristic, expected in {
        "union": forward | backward,
        "intersection": forward & backward,
        GROW_DIAG_FINAL_AND: compute_grow_diag_final_and(forward, backward),
    }.items():
        links = symmetrize_links(*packed, heuristic, np.array([0, LENGTH]))
        assert set(zip(*unpack_pairs(links), strict=True)) == expected, heuristic
