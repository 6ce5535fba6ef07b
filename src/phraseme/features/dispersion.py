"""Dispersion features: how evenly a candidate is distributed over the corpus."""

import numpy as np

from phraseme.evidence.dispersion import BLOCK_SIZE, PART_COUNT
from phraseme.evidence.evidence import Evidence, Features
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.runtime.arrays import Array


def compute_dispersion_features(evidence: Evidence) -> Features:
    """Divide the number of blocks, and of parts, that have a match by its expected value."""

    def compare_with_random(occupied_counts: Array, bin_count: int) -> Array:
        expected_counts = bin_count * (1 - (1 - 1 / bin_count) ** evidence.counts)
        return np.asarray(occupied_counts / expected_counts)

    block_count = len(evidence.corpus) // BLOCK_SIZE + 1
    return {
        "block_spread": compare_with_random(
            evidence.occurrences.dispersion.block_counts, block_count
        ),
        "part_spread": compare_with_random(evidence.occurrences.dispersion.part_counts, PART_COUNT),
    }


def _explain_dispersion(candidate: ExplainedCandidate) -> str:
    return (
        f"dispersion: it occurs in {min(candidate.values['part_spread'], 1):.0%} as many parts of "
        "the corpus as it would if its matches were distributed at random."
    )


FAMILY = FeatureFamily("spread", compute_dispersion_features, _explain_dispersion)
