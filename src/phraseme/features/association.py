"""Association measures: how much more often a candidate's words co-occur than by chance."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from phraseme.errors import require_choice
from phraseme.evidence.dispersion import PART_COUNT
from phraseme.evidence.evidence import Evidence, Features, take_per_row
from phraseme.features.family import ExplainedCandidate, FeatureFamily
from phraseme.features.formulas import (
    WORD_MEASURES,
    compute_chi_square,
    compute_delta_p,
    compute_log_likelihood,
    compute_word_measures,
)
from phraseme.runtime.arrays import Array
from phraseme.runtime.pairs import pack_pairs, unpack_pairs

SPLIT_MEASURES = ("ll", "chi2", "deltap", "deltap_back")
MEASURES = ("count", *WORD_MEASURES, *SPLIT_MEASURES, "cvalue", "dispersion")
MEASURE_ALIASES = {"chisquare": "chi2", "loglikelihood": "ll", "tscore": "t", "frequency": "count"}
SPLIT_STATISTICS = (
    "ll",
    "chi2",
    "split_pmi",
    "split_dice",
    "rest_given_first",
    "first_given_rest",
    "last_given_rest",
    "rest_given_last",
    "deltap",
    "deltap_back",
    "strongest_cue",
)


def parse_measure_name(name: str, parameter: str) -> str:
    """Resolve any usual spelling, such as `logDice`, `chi-square` or `ΔP`, to one of `MEASURES`.

    Raises:
        PhrasemeError: `name`, the value of `parameter`, is not a measure.
    """
    normalized = re.sub(r"[-_ ]", "", name.lower()).replace("δ", "delta")
    by_spelling = {measure.replace("_", ""): measure for measure in MEASURES} | MEASURE_ALIASES
    require_choice(parameter, by_spelling.get(normalized, name), MEASURES)
    return by_spelling[normalized]


def compute_measures(evidence: Evidence, names: Iterable[str]) -> Features:
    """Compute the named `MEASURES`, running only the passes that they need."""
    names = list(names)
    measures = {"count": evidence.counts}
    if set(names) & set(WORD_MEASURES):
        joint = _compute_joint_counts(evidence)
        measures |= compute_word_measures(joint, evidence.word_counts, len(evidence.corpus))
    if set(names) & set(SPLIT_MEASURES):
        measures |= compute_split_measures(evidence)
    if "cvalue" in names:
        measures["cvalue"] = _compute_c_value(evidence)
    if "dispersion" in names:
        measures["dispersion"] = evidence.occurrences.dispersion.part_counts / PART_COUNT
    return {name: measures[name] for name in names}


def compute_split_measures(evidence: Evidence) -> Features:
    """Compute `SPLIT_STATISTICS`, which treat a candidate as a left part and a right part.

    A symmetric measure is the minimum over all split points. A single word scores 0.
    """
    total = len(evidence.corpus)
    measures = {name: np.zeros(len(evidence)) for name in SPLIT_STATISTICS}
    for split_index, rows, joint, left, right in _iter_splits(evidence):
        symmetric = {
            "ll": compute_log_likelihood(joint, left, right, total),
            "chi2": compute_chi_square(joint, left, right, total),
            "split_pmi": np.log2(joint * total / (left * right)),
            "split_dice": 2 * joint / (left + right),
        }
        is_first_split = split_index == 1
        for name, values in symmetric.items():
            column = measures[name]
            column[rows] = values if is_first_split else np.minimum(column[rows], values)
        cue_strength = joint / np.minimum(left, right)
        measures["strongest_cue"][rows] = np.maximum(measures["strongest_cue"][rows], cue_strength)
        if is_first_split:
            measures["rest_given_first"][rows] = joint / left
            measures["first_given_rest"][rows] = joint / right
            measures["deltap_back"][rows] = compute_delta_p(joint, right, left, total)
        # Later splits overwrite these, which leaves the split before each row's last word.
        measures["last_given_rest"][rows] = joint / left
        measures["rest_given_last"][rows] = joint / right
        measures["deltap"][rows] = compute_delta_p(joint, left, right, total)
    return measures


def compute_association_features(evidence: Evidence) -> Features:
    """Compute the measures that need only the counts of the candidate and of its words."""
    features = compute_measures(evidence, ["count", "mle", "pmi", "npmi", "t", "dice"])
    min_word_counts = np.where(evidence.word_counts > 0, evidence.word_counts, np.inf).min(axis=1)
    features["per_million"] = features.pop("mle") * 1e6
    features["rarest_word_share"] = evidence.counts / min_word_counts
    for end, indexes in evidence.end_word_indexes.items():
        word_counts = take_per_row(evidence.word_counts, indexes)
        features[f"{end}_word_share"] = evidence.counts / word_counts
    return features


def _compute_joint_counts(evidence: Evidence) -> Array:
    """In a window of W tokens a word has W - 1 partners, so each pair counts 1 / (W - 1)."""
    return evidence.counts / ((evidence.candidates.query.window or 2) - 1)


def _iter_splits(evidence: Evidence) -> Iterator[tuple[int, Array, Array, Array, Array]]:
    """Yield each split index, the rows that have it, and their joint, left and right counts."""
    lengths, lemmas = evidence.lengths, evidence.lemmas
    joint_counts = _compute_joint_counts(evidence)
    for index in range(1, lengths.max(initial=0)):
        rows = np.flatnonzero(lengths > index)
        left, right = evidence.word_counts[rows, 0], evidence.word_counts[rows, index]
        if index > 1:
            left = evidence.subsequences.get_counts(lemmas[rows, :index])
        has_long_right = lengths[rows] > index + 1
        if has_long_right.any():
            right_lemmas = lemmas[rows[has_long_right], index:]
            right[has_long_right] = evidence.subsequences.get_counts(right_lemmas)
        # Discontinuous matches can outnumber the contiguous occurrences of a part.
        joint = joint_counts[rows]
        yield index, rows, joint, np.maximum(left, joint), np.maximum(right, joint)


def _compute_c_value(evidence: Evidence) -> Array:
    """Compute log2(length) × (count - mean count of the candidates that contain it)."""
    nesting, lengths = evidence.nesting, evidence.lengths
    covered_lengths = nesting.left_lengths + lengths[nesting.inner] + nesting.right_lengths
    is_contiguous = covered_lengths == lengths[nesting.outer]
    pairs = np.unique(pack_pairs(nesting.inner[is_contiguous], nesting.outer[is_contiguous]))
    inner, outer = unpack_pairs(pairs)
    outer_totals = np.bincount(inner, evidence.counts[outer], len(evidence))
    outer_means = outer_totals / np.maximum(np.bincount(inner, minlength=len(evidence)), 1)
    return np.asarray(np.log2(lengths) * (evidence.counts - outer_means))


def _explain_association(candidate: ExplainedCandidate) -> str:
    pmi = candidate.values["pmi"]
    ratio = 2**pmi
    share = min(candidate.values["rarest_word_share"], 1)
    return (
        f"PMI {pmi:.1f}: its words co-occur {ratio:,.{1 if ratio < 10 else 0}f} times as often as "
        f"by chance. It accounts for {share:.0%} of its rarest word's occurrences."
    )


FAMILY = FeatureFamily(
    "association",
    compute_association_features,
    _explain_association,
    dtype=np.float64,  # These are also output columns.
)
