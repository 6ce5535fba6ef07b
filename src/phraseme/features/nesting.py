"""Nesting features: the longer candidates that contain a candidate, and the shorter ones in it."""

import numpy as np

from phraseme.evidence.evidence import Evidence, Features
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.runtime.arrays import Array


def compute_nesting_features(evidence: Evidence) -> Features:
    """Compare the counts of each nested pair, from the view of the inner and of the outer."""
    nesting, counts = evidence.nesting, evidence.counts
    shares = counts[nesting.outer] / counts[nesting.inner]

    def compute_maximum(candidates: Array, values: Array, pair_mask: Array) -> Array:
        maximum = np.zeros(len(evidence))
        np.maximum.at(maximum, candidates[pair_mask], values[pair_mask])
        return maximum

    features = {}
    for side, added_lengths, opposite_lengths in (
        ("left", nesting.left_lengths, nesting.right_lengths),
        ("right", nesting.right_lengths, nesting.left_lengths),
    ):
        extends_side = (added_lengths > 0) & (opposite_lengths == 0)
        features[f"{side}_extension_share"] = compute_maximum(nesting.inner, shares, extends_side)
        features[f"{side}_trimmed_share"] = compute_maximum(nesting.outer, shares, extends_side)
    extension_counts = np.bincount(nesting.inner, minlength=len(evidence))
    features["extensions"] = extension_counts
    features["extension_rate"] = extension_counts / counts
    features["inner_count_ratio"] = compute_maximum(nesting.outer, 1 / shares, shares > 0)
    return features


def _explain_nesting(candidate: ExplainedCandidate) -> str:
    nesting, counts, index = candidate.evidence.nesting, candidate.evidence.counts, candidate.index
    clauses = []
    if len(longer := nesting.outer[nesting.inner == index]):
        outer = longer[counts[longer].argmax()]
        share = min(counts[outer] / counts[index], 1)
        clauses.append(f"{share:.0%} of its matches are nested in “{candidate.expressions[outer]}”")
    if len(shorter := nesting.inner[nesting.outer == index]):
        inner = shorter[counts[shorter].argmin()]
        share = min(counts[index] / counts[inner], 1)
        clauses.append(
            f"it contains {share:.0%} of the matches of “{candidate.expressions[inner]}”"
        )
    return ("; ".join(clauses) or "it is nested in no longer candidate, and contains none") + "."


FAMILY = FeatureFamily("relatives", compute_nesting_features, _explain_nesting, ("nesting",))
