"""Features from the subsequence pass: a candidate's parts, and its end words' contexts."""

import numpy as np

from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.features.association import compute_split_measures
from phraseme.features.context import NEIGHBOUR_TAGS
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.tags import TAG_IDS

PROFILE_TAGS = tuple(tag for tag in NEIGHBOUR_TAGS if tag not in ("CCONJ", "PRON", "VERB"))


def compute_subsequence_features(evidence: Evidence) -> Features:
    """Compute the association of a candidate's parts, and the tags around its end words."""
    statistics, features = evidence.subsequences, compute_split_measures(evidence)
    for unused_name in ("chi2", "deltap", "deltap_back"):
        del features[unused_name]
    features["ll_per_million"] = features["ll"] / len(evidence.corpus) * 1e6
    contiguous_counts = statistics.get_counts(evidence.lemmas)
    features["matched_share"] = evidence.counts / np.maximum(contiguous_counts, 1)

    tag_counts = statistics.neighbour_tag_counts
    shares = tag_counts / np.maximum(tag_counts.sum(axis=2, keepdims=True), 1)
    shares[..., TAG_IDS["NOUN"]] += shares[..., TAG_IDS["PROPN"]]
    for end, indexes in evidence.end_word_indexes.items():
        rows = statistics.lemma_rows[take_per_row(evidence.lemmas, indexes)]
        # "after_det" is the share of occurrences that follow a determiner, so it reads side 0.
        for side, preposition in enumerate(("after", "before")):
            for tag in PROFILE_TAGS:
                name = f"{end}_word_{preposition}_{tag.lower()}"
                features[name] = shares[rows, side, TAG_IDS[tag]]
    return features


def _derive_context_shifts(features: Features) -> Features:
    """Subtract from each tag's share the share that the nearer end word has on its own."""
    return {
        f"{side}_{tag}_shift": features[f"{side}_{tag}"] - features[f"{word_prefix}_{tag}"]
        for side, word_prefix in (("left", "first_word_after"), ("right", "last_word_before"))
        for tag in map(str.lower, PROFILE_TAGS)
    }


def _explain_subsequences(candidate: ExplainedCandidate) -> str:
    return f"the PMI of its two least associated parts is {candidate.values['split_pmi']:.1f}."


FAMILY = FeatureFamily(
    "parts",
    compute_subsequence_features,
    _explain_subsequences,
    required_passes=("subsequences",),
    dtype=np.float64,  # These are also output columns.
    derive=_derive_context_shifts,
)
